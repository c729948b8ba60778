package proc

import (
	"bytes"
	"crypto/rand"
	"os/exec"
)

// sweepScript is guardScript for a marked child: besides group $1, it ends each process
// that has variable $2, and the group that it leads. It looks again as it goes, since they may fork.
const sweepScript = `mark=$2
marked() { ` + listMarked + `; }
signal() { for pid in $2; do kill -s "$1" -- "-$pid" || kill -s "$1" "$pid"; done; }
read -r _
kill -s TERM -- "-$1"
signal TERM "$(marked)"
for _ in 1 2 3 4 5 6 7 8 9 10; do [ -n "$(marked)" ] && sleep 0.2 || break; done
kill -s KILL -- "-$1"
for _ in 1 2 3; do left=$(marked); [ -n "$left" ] || break; signal KILL "$left"; done`

// StartMarked is Start for a program whose commands leave its process group, as those of
// coding agents do. They are known by a variable that they inherit, and end with it.
func StartMarked(cmd *exec.Cmd) (*Child, error) {
	mark := "QWAUDIO_CHILD_" + rand.Text()
	cmd.Env = append(cmd.Environ(), mark+"=1")
	return start(cmd, sweepScript, mark)
}

// Began reports whether a process is the child, or was started by it, however indirectly.
func (c *Child) Began(pid int) bool {
	for ; pid > 1; pid = parentOf(pid) {
		if pid == c.pid || c.mark != "" && bytes.Contains(environmentOf(pid), []byte(c.mark+"=1")) {
			return true
		}
	}
	return false
}
