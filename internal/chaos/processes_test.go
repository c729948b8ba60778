//go:build linux

package chaos

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"qwenaudio/internal/testkit"
)

func TestMain(m *testing.M) {
	// Whatever loses its parent becomes our child, so no orphan can hide, and nothing of others' is ever in reach.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		panic(err)
	}
	testkit.Main(m)
}

type process struct {
	pid, parent, session int
	zombie               bool
	arguments            []string
}

func (p process) String() string {
	return fmt.Sprintf("%d %.80q", p.pid, strings.Join(p.arguments, " "))
}

// runs reports whether its command line begins with a program of this name, and these arguments.
func (p process) runs(program string, arguments ...string) bool {
	return len(p.arguments) > len(arguments) && filepath.Base(p.arguments[0]) == program &&
		slices.Equal(p.arguments[1:1+len(arguments)], arguments)
}

func (p process) signal(signal unix.Signal) { _ = unix.Kill(p.pid, signal) } // it may have ended by itself

// descendants lists those of a process, parents first.
func descendants(ancestor int) (found []process) {
	entries, _ := os.ReadDir("/proc")
	children := map[int][]process{}
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			p := inspect(pid)
			children[p.parent] = append(children[p.parent], p)
		}
	}
	found = children[ancestor]
	for i := 0; i < len(found); i++ {
		line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", found[i].pid))
		found[i].arguments = strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
		found = append(found, children[found[i].pid]...)
	}
	return found
}

func inspect(pid int) process {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	p, state, group := process{pid: pid}, "", 0
	_, _ = fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &p.parent, &group, &p.session)
	p.zombie = state == "Z"
	return p
}

// ours lists the living processes of this test that match.
func ours(match func(process) bool) []process {
	return slices.DeleteFunc(descendants(os.Getpid()), func(p process) bool { return p.zombie || !match(p) })
}

// ofTheProduct holds for the TUI, the gateway and all that they start: each of the two begins a session.
func ofTheProduct(p process) bool { return p.session != inspect(os.Getpid()).session }

func isGateway(p process) bool { return p.runs("qwenaudio", "gateway", "--on-demand") }

func isTUI(p process) bool { return p.runs("qwenaudio", "tui") }

func isCommand(p process) bool { return p.runs("qwenaudio") && !ofTheProduct(p) }

func isAgent(p process) bool { return p.runs(filepath.Base(os.Args[0])) }

func isWorker(p process) bool { return p.runs("qwenaudio", "speech-worker") }

func isOllama(p process) bool {
	return slices.Contains(strings.Split(p.arguments[0], "/"), "ollama") || p.runs("llama-server")
}

func isSoundServer(p process) bool { return p.runs("pulseaudio") }

// orphans lists what the product has left to us. It reaps the dead among them, as init would, but leaves the TUI to its terminal.
func orphans(tui int) (left []process) {
	for _, p := range descendants(os.Getpid()) {
		switch {
		case p.parent != os.Getpid() || p.pid == tui || !ofTheProduct(p) || isGateway(p):
		case p.zombie:
			_, _ = unix.Wait4(p.pid, nil, unix.WNOHANG, nil)
		default:
			left = append(left, p)
		}
	}
	return left
}
