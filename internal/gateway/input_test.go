package gateway

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"qwenaudio/internal/api"
)

func TestInputResumesWhenTheLastHoldRunsOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var told []api.Type
		gate := newInputGate(func(event api.Event) { told = append(told, event.Type) })
		gate.suspend(api.Hold{Owner: "dictation"})
		gate.suspend(api.Hold{Owner: "meeting", TTLMs: 1 << 62})
		time.Sleep(10 * time.Second)
		gate.suspend(api.Hold{Owner: "dictation"})
		gate.resume("nobody")
		for _, step := range []struct {
			wait    time.Duration
			holders int
		}{{14 * time.Second, 2}, {2 * time.Second, 1}, {273 * time.Second, 1}, {2 * time.Second, 0}} {
			time.Sleep(step.wait)
			if status := gate.status(); len(status.Holders) != step.holders {
				t.Errorf("after %v more: %+v", step.wait, status)
			}
		}
		if !slices.Equal(told, []api.Type{api.InputSuspend, api.InputResume}) {
			t.Errorf("clients were told %v", told)
		}
	})
}
