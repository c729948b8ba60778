//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/testkit"
)

// install puts a copy in the program's place, as unpacking it would. Linux keeps what the linker has just written
// in pieces of 2 MiB, and maps a whole one for each page that is used, where an installed file is mapped by 64 KiB.
func install(t *testing.T) {
	program := testkit.Binary(t)
	must(t, exec.Command("cp", program, program+".copy").Run())
	must(t, os.Rename(program+".copy", program))
}

// A family is a process with all that it has started, as Linux's /proc shows them.
type family []int

// familyOf leaves out each program whose path holds one of the strangers, with its children. Their guards stay in.
func familyOf(t *testing.T, pid int, strangers ...string) family {
	program, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	if _, noProc := os.Stat("/proc/self/smaps_rollup"); noProc != nil {
		t.Skip("this needs Linux's /proc")
	}
	if err != nil || slices.ContainsFunc(strangers, func(name string) bool { return strings.Contains(program, name) }) {
		return nil
	}
	members := family{pid}
	processes, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range processes {
		if statusField(path, "PPid") == pid {
			members = append(members, familyOf(t, statusField(path, "Pid"), strangers...)...)
		}
	}
	return members
}

func statusField(path, name string) int {
	content, _ := os.ReadFile(path) // it may have ended
	_, rest, _ := strings.Cut(string(content), "\n"+name+":")
	value, _ := strconv.Atoi(number.FindString(rest))
	return value
}

var number = regexp.MustCompile(`\d+`)

// A footprint is a proportional set size in MiB, which shares each page out among the processes that map it.
type footprint struct{ total, files float64 }

func (f family) memory() (sum footprint) {
	for _, pid := range f {
		path := fmt.Sprintf("/proc/%d/smaps_rollup", pid)
		sum.total += float64(statusField(path, "Pss")) / 1024
		sum.files += float64(statusField(path, "Pss_File")) / 1024
	}
	return sum
}

func (f footprint) String() string {
	return fmt.Sprintf("%.1f MiB (%.1f of it mapped files)", f.total, f.files)
}

// An effort is what threads have cost the scheduler.
type effort struct {
	onCPU   time.Duration
	wakeUps int
	during  time.Duration
}

func (f family) effortSoFar() (sum effort) {
	for _, pid := range f {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
		for _, path := range threads {
			var running, waiting time.Duration
			var turns int
			content, _ := os.ReadFile(path)
			_, _ = fmt.Sscan(string(content), &running, &waiting, &turns)
			sum.onCPU, sum.wakeUps = sum.onCPU+running, sum.wakeUps+turns
		}
	}
	return sum
}

// effortOf is what the family spends while work runs. A thread that ends meanwhile would take its share with it.
func (f family) effortOf(work func()) effort {
	before := f.effortSoFar()
	during := timed(work)
	after := f.effortSoFar()
	return effort{after.onCPU - before.onCPU, after.wakeUps - before.wakeUps, during}
}

func (f family) watch(during time.Duration) effort { return f.effortOf(func() { time.Sleep(during) }) }

func (e effort) String() string {
	return fmt.Sprintf("%.3f%% CPU, %d wake-ups in %.0f s", 100*e.onCPU.Seconds()/e.during.Seconds(), e.wakeUps, e.during.Seconds())
}
