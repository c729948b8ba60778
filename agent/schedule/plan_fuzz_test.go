package schedule

import (
	"testing"
	"time"

	"qwenaudio/internal/api"
)

func FuzzAScheduleOnlyMovesForward(f *testing.F) {
	for i, at := range []string{"in 2d12h", "2:30", "fri 5:30pm", "tomorrow 9：00", "2030-05-17T09:00+08:00"} {
		f.Add(at, "", uint8(i), uint8(i), uint32(7e6*i))
	}
	f.Add("", "*/20 2 29 2 mon-fri", uint8(0), uint8(1), uint32(6e6))
	f.Add("", "@hourly", uint8(0), uint8(2), uint32(8e6))
	zones := []string{"UTC", "America/New_York", "Australia/Lord_Howe", "America/Santiago", "Asia/Shanghai"}
	repeats := []string{api.OneOff, api.Daily, api.Weekly, api.Weekdays}
	f.Fuzz(func(t *testing.T, at, line string, repeat, zone uint8, seconds uint32) {
		now := time.Date(2027, 1, 1, 0, 0, int(seconds%(4*366*86400)), 0, time.UTC)
		s, err := Plan(api.When{At: at, Cron: line, Recurrence: repeats[int(repeat)%len(repeats)], TimeZone: zones[int(zone)%len(zones)]}, now)
		if err != nil {
			return
		}
		rule, err := RuleOf(s)
		if err != nil || !s.Due().After(now) {
			t.Fatalf("at %v it planned %+v (%v)", now, s, err)
		}
		for due, turn := s.Due(), 0; rule != nil && turn < 3; turn++ {
			next := rule.Next(due)
			if next.IsZero() {
				return
			}
			if !next.After(due) || !rule.Latest(s.Due(), next).Equal(next) {
				t.Fatalf("%+v: after %v comes %v, when the latest is %v", s, due, next, rule.Latest(s.Due(), next))
			}
			due = next
		}
	})
}
