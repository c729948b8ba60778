package gateway

import (
	"net"
	"os/exec"
	"strconv"
	"strings"
)

// dialers are the processes that hold the far end of a loopback connection.
// known is false if that end has been closed, since then it could have been anyone's.
func dialers(far, near *net.TCPAddr) (pids []int, known bool) {
	listed, _ := exec.Command("netstat", "-ano").Output() // if it fails, nothing is known
	for line := range strings.Lines(string(listed)) {
		if row := strings.Fields(line); len(row) >= 5 && row[1] == far.String() && row[2] == near.String() {
			if pid, _ := strconv.Atoi(row[len(row)-1]); pid != 0 {
				pids = append(pids, pid)
			}
		}
	}
	return pids, pids != nil
}
