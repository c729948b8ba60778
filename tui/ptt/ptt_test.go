package ptt

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// play runs a script and returns the actions with their times. In a script "300" waits that many
// milliseconds, "x" presses, "r" is a marked repeat, "^" releases, and "20x40" is 20 presses, each after 40 ms.
func play(t *testing.T, m *Machine, script string) string {
	t.Helper()
	zero := time.Unix(1e9, 0)
	now := zero
	var log []string
	note := func(action Action) {
		if action != Nothing {
			log = append(log, fmt.Sprintf("%s@%d", map[Action]string{Start: "start", Send: "send"}[action], now.Sub(zero).Milliseconds()))
		}
	}
	wait := func(ms int) {
		until := now.Add(time.Duration(ms) * time.Millisecond)
		for due := m.Deadline(); !due.IsZero() && !due.After(until); due = m.Deadline() {
			now = due
			note(m.Expire(now))
		}
		now = until
	}
	steps := map[string]func(){
		"x": func() { note(m.Press(now, false)) }, "r": func() { note(m.Press(now, true)) },
		"^": func() { note(m.Release(now)) }, "blur": func() { note(m.Blur(now)) },
		"stop": m.Stop, "other": m.OtherKey, "confirm": m.ExpectReleases,
	}
	for word := range strings.FieldsSeq(script + " 5000") {
		var count, every int
		switch n, _ := fmt.Sscanf(word, "%dx%d", &count, &every); n {
		case 0:
			steps[word]()
		case 1:
			wait(count)
		default:
			for range count {
				wait(every)
				steps["x"]()
			}
		}
	}
	return strings.Join(log, " ")
}

func TestGestures(t *testing.T) {
	for _, c := range []struct {
		name         string
		mode         Mode
		script, want string
	}{
		{"hold", Auto, "confirm x 660 r 40 r 300 ^", "start@0 send@1000"},
		{"hold, repeats unmarked", Auto, "confirm x 500 x 10x30 2000 ^", "start@0 send@2800"},
		{"hold, repeat switched off", Auto, "confirm x 4000 ^", "start@0 send@4000"},
		{"tap-tap", Auto, "confirm x 80 ^ 400 x 80 ^", "start@0 send@480"},
		{"second tap held", Auto, "confirm x 80 ^ 2000 x 500 x 20x90 ^", "start@0 send@2080"},
		{"two holds", Auto, "confirm x 900 ^ 50 x 900 ^", "start@0 send@900 start@950 send@1850"},
		{"release never promised", Auto, "x 3000 ^", "start@0 send@3000"},
		{"stray release and repeat", Auto, "confirm ^ r r ^", ""},
		{"blur ends a hold", Auto, "confirm x 900 blur 100 ^", "start@0 send@900"},
		{"blur spares a tap", Auto, "confirm x 80 ^ 900 blur 20 x", "start@0 send@1000"},
		{"stopped while held", Auto, "confirm x 900 stop 10x30 ^ 100 x 900 ^", "start@0 start@1300 send@2200"},
		{"lost release", Auto, "confirm x 60000 x 50 ^ 50 x 80 ^", "start@0 send@60000 start@60100"},
		{"hold mode: a tap is a short hold", Hold, "confirm x 80 ^", "start@0 send@80"},
		{"tap mode: letting go does nothing", Tap, "confirm x 900 r 100 ^ 1000 x", "start@0 send@2000"},

		{"no releases: hold", Auto, "x 660 x 25x40", "start@0 send@1820"},
		{"no releases: repeats in bursts", Auto, "x 500 x x x 120 x x x 200 x x", "start@0 send@1220"},
		{"no releases: tap-tap sends at once", Auto, "x 2000 x", "start@0 send@2000"},
		{"no releases: quick tap-tap", Auto, "x 700 x", "start@0 send@1250"},
		{"no releases: second tap held", Auto, "x 2000 x 500 x 20x90", "start@0 send@2000"},
		{"no releases: talking again at once", Auto, "x 2000 x 600 x 2400 x", "start@0 send@2000 start@2760 send@5000"},
		{"no releases: typing after a tap", Auto, "x 2000 x 100 other 100 x", "start@0 send@2000 start@2200"},
		{"no releases: blur spares a tap", Auto, "x 500 blur 1500 x", "start@0 send@2000"},
		{"no releases: a long delay is learnt", Auto, "x 1800 x 10x30 900 x 1800 x 10x30", "start@0 send@1800 start@3000 send@5260"},
		{"no releases: held past the limit", Auto, "x 500 x 700x100", "start@0 send@60000"},
		{"no releases: tap forgotten", Auto, "x 70000", "start@0 send@60000"},
		{"no releases, hold mode: a long delay", Hold, "x 1800 x 10x30", "start@0 send@2260"},
		{"no releases, hold mode: a tap ends", Hold, "x", "start@0 send@2100"},
		{"no releases, tap mode: a hold is one tap", Tap, "x 500 x 10x50 2000 x", "start@0 send@3000"},
	} {
		if got := play(t, New(c.mode, time.Minute), c.script); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestOneHoldIsOneRecordingAtAnyRate(t *testing.T) {
	for _, delay := range []int{150, 250, 500, 660, 1000} {
		for _, every := range []int{2, 15, 33, 90, 180, 500} {
			m := New(Auto, time.Minute)
			var sent int
			got := play(t, m, fmt.Sprintf("x %d x 30x%d", delay, every))
			if _, err := fmt.Sscanf(got+".", "start@0 send@%d.", &sent); err != nil || sent < delay+30*every || !m.Idle() {
				t.Errorf("delay %d ms, then every %d ms: %s", delay, every, got)
			}
		}
	}
}

func TestHoldModeChosenLaterAlsoWaitsOutALongDelay(t *testing.T) {
	m := New(Auto, time.Minute)
	m.SetMode(Hold)
	if got, want := play(t, m, "x 1800 x 10x30"), "start@0 send@2260"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
