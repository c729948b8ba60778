//go:build linux && bench

package chaos

import (
	"slices"
	"syscall"
	"testing"
)

// This waits out the real limits, which are minutes.
func TestHungEnginesAreReplaced(t *testing.T) {
	m := newMachine(t)
	m.installModels()
	must(t, m.askAloud())
	for _, engine := range []func(process) bool{isWorker, isOllama} {
		hung := ours(engine)
		for _, p := range hung {
			p.signal(syscall.SIGSTOP)
		}
		t.Logf("with %v hung, the turn ends with %v", hung, m.askAloud())
		must(t, m.askAloud())
		if len(hung) == 0 || slices.ContainsFunc(ours(engine), func(p process) bool { return p.pid == hung[0].pid }) {
			t.Errorf("%v was not replaced", hung)
		}
	}
	m.wantNoOrphans()
}
