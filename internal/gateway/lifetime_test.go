package gateway

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestASchedulesGatewayStaysButLetsGoOfItsModels(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var loaded atomic.Bool
		loaded.Store(true)
		life := newLifetime(t.Context(), true, loaded.Load, func() { loaded.Store(false) })
		life.admit()
		life.hold("schedules", true)
		life.dismiss()
		for range 6 { // a task each minute does not count as a use of the models
			time.Sleep(time.Minute)
			life.admitTasks()
			life.dismissTasks()
		}
		time.Sleep(time.Hour)
		if life.over.Err() != nil || loaded.Load() {
			t.Errorf("left: %v; models loaded: %t", life.over.Err(), loaded.Load())
		}
		life.hold("schedules", false)
		time.Sleep(2 * linger)
		if life.over.Err() == nil {
			t.Error("it stays with nothing scheduled")
		}
	})
}

func TestAGatewayThatOnlySchedulesHoldCanBeReplaced(t *testing.T) {
	life := newLifetime(t.Context(), true, func() bool { return false }, func() {})
	if life.hold("schedules", true); !life.endIfIdle() {
		t.Error("it was taken for busy")
	}
}
