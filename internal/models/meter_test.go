package models

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestProgressTellsTheTimeLeftAndAStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, stop := startMeter(nil)
		defer stop()
		m.plan(10_000)
		m.step(Installing, "engine", 1000)
		time.Sleep(time.Minute)
		if p := m.progress(); p.Stalled || p.Remaining != 0 {
			t.Errorf("while a package manager works: %+v", p)
		}

		m.step(Downloading, "model", 9000)
		m.Found(4000) // resumed bytes say nothing of the speed
		for range 5 {
			time.Sleep(time.Second)
			m.Received(100)
		}
		if got, want := m.progress(), (Progress{Downloading, "model", 5500, 10_000, 45 * time.Second, false}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}

		time.Sleep(stallAfter + time.Second)
		if p := m.progress(); !p.Stalled || p.Remaining != 0 {
			t.Errorf("after a silence: %+v", p)
		}
		if m.Received(1); m.progress().Stalled {
			t.Error("it is still stalled after bytes arrived")
		}
	})
}
