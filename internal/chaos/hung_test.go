//go:build linux && bench

package chaos

import (
	"strings"
	"syscall"
	"testing"
)

// These wait out the real limits, which are minutes.
func TestHungEnginesAreReplaced(t *testing.T) {
	m := newMachine(t)
	m.installModels()
	must(t, m.askAloud())
	for complaint, engine := range map[string]func(process) bool{"hung": isWorker, "stopped answering": isOllama} {
		for _, p := range ours(engine) {
			p.signal(syscall.SIGSTOP)
		}
		// The gateway's own pause and resume would wake a stopped Ollama, but come only with a phrase to say.
		if err := m.askAloud(); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("want a failure with %q, got %v", complaint, err)
		}
		must(t, m.askAloud())
	}
	m.wantNoOrphans()
}
