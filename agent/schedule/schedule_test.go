package schedule

import (
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"qwenaudio/internal/api"
)

const (
	newYork = "America/New_York"
	layout  = "2006-01-02 15:04 -0700"
)

func at(t *testing.T, text string) time.Time {
	t.Helper()
	parsed, err := time.Parse(layout, text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestTheTimesOfASchedule(t *testing.T) {
	const friday, beforeSpring, beforeAutumn = "2027-01-08 10:00 -0500", "2027-03-13 12:00 -0500", "2027-11-06 12:00 -0400"
	for name, story := range map[string]struct {
		now  string
		when api.When
		want []string
	}{
		"a delay":                 {friday, api.When{At: "in 1h 20m"}, []string{"2027-01-08 11:20 -0500"}},
		"days":                    {friday, api.When{At: "2d"}, []string{"2027-01-10 10:00 -0500"}},
		"a time that has gone by": {friday, api.When{At: "9:00"}, []string{"2027-01-09 09:00 -0500"}},
		"the afternoon":           {friday, api.When{At: "5:30 pm"}, []string{"2027-01-08 17:30 -0500"}},
		"tomorrow":                {friday, api.When{At: "tomorrow 11am"}, []string{"2027-01-09 11:00 -0500"}},
		"ISO, local":              {friday, api.When{At: "2027-07-01T09:00:00"}, []string{"2027-07-01 09:00 -0400"}},
		"ISO, with an offset":     {friday, api.When{At: "2027-01-09T09:00:00.000+08:00"}, []string{"2027-01-08 20:00 -0500"}},
		"weekdays from a past time": {friday, api.When{At: "2027-01-08 09:00", Recurrence: api.Weekdays},
			[]string{"2027-01-11 09:00 -0500", "2027-01-12 09:00 -0500"}},
		"weekly": {beforeSpring, api.When{At: "Sat 13:00", Recurrence: api.Weekly}, []string{"2027-03-13 13:00 -0500", "2027-03-20 13:00 -0400"}},
		"a skipped hour": {"2027-03-12 12:00 -0500", api.When{At: "2:30", Recurrence: api.Daily},
			[]string{"2027-03-13 02:30 -0500", "2027-03-14 03:00 -0400", "2027-03-15 02:30 -0400"}},
		"beginning in a skipped hour": {beforeSpring, api.When{At: "2:30", Recurrence: api.Daily}, []string{"2027-03-14 03:00 -0400", "2027-03-15 02:30 -0400"}},
		"a repeated hour":             {beforeAutumn, api.When{At: "1:30", Recurrence: api.Daily}, []string{"2027-11-07 01:30 -0400", "2027-11-08 01:30 -0500"}},
		"hourly through a repeated hour": {"2027-11-07 00:45 -0400", api.When{Cron: "30 * * * *"},
			[]string{"2027-11-07 01:30 -0400", "2027-11-07 01:30 -0500", "2027-11-07 02:30 -0500"}},
		"several in a skipped hour": {beforeSpring, api.When{Cron: "*/20 2 * * *"}, []string{"2027-03-14 03:00 -0400", "2027-03-15 02:00 -0400"}},
		"a skipped midnight": {"2027-09-04 12:00 -0400", api.When{Cron: "@daily", TimeZone: "America/Santiago"},
			[]string{"2027-09-05 01:00 -0300", "2027-09-06 00:00 -0300"}},
		"a date or a weekday, as in cron": {friday, api.When{Cron: "0 8 12 * 7"}, []string{"2027-01-10 08:00 -0500", "2027-01-12 08:00 -0500"}},
	} {
		if story.when.TimeZone == "" {
			story.when.TimeZone = newYork
		}
		s, err := Plan(story.when, at(t, story.now))
		var got []string
		for range story.want {
			got = append(got, s.Due().In(s.Zone()).Format(layout))
			s.At, _ = Upcoming(s, s.Due())
		}
		if diff := cmp.Diff(story.want, got); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestABadTimeIsRefusedWithItsCause(t *testing.T) {
	for when, want := range map[api.When]string{
		{}: "needs a time", {At: "soon"}: "not a time", {At: "25:00"}: "not a time", {At: "2027-02-30 09:00"}: "not a time",
		{At: "in 20"}: "not a delay", {At: "-5m"}: "has passed", {At: "2020-01-01T00:00:00Z"}: "has passed",
		{At: "9:00", Recurrence: "monthly"}: "repeats daily", {At: "9:00", TimeZone: "Mars/Base"}: "not a time zone",
		{Cron: "* * *"}: "not a cron line", {Cron: "@every 1s"}: "not a cron line", {Cron: "TZ=UTC"}: "not a cron line", {Cron: "0 0 30 2 *"}: "never comes",
	} {
		if _, err := Plan(when, at(t, "2027-01-08 10:00 +0000")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", when, err, want)
		}
	}
}

func TestTheLatestOfManyMissedTimes(t *testing.T) {
	due, now := at(t, "2020-01-01 09:00 +0000"), at(t, "2027-01-10 12:00 +0000")
	for line, want := range map[string]string{"* * * * *": "2027-01-10 12:00 +0000", "0 9 * * 1-5": "2027-01-08 09:00 +0000", "0 9 29 2 *": "2024-02-29 09:00 +0000"} {
		rule, _ := RuleOf(api.Schedule{Recurrence: api.Cron, Cron: line, TimeZone: "UTC"})
		if got := rule.Latest(due, now); !got.Equal(at(t, want)) {
			t.Errorf("%s: got %v, want %s", line, got, want)
		}
	}
}

func TestAnAlarmRingsOnceOnTimeAndSoonAfterASleep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var rings, slept atomic.Int64
		alarm := NewAlarm(func() { rings.Add(1) })
		alarm.now = func() time.Time { return time.Now().Add(time.Duration(slept.Load())) }
		after := func(wait time.Duration, want int64) {
			t.Helper()
			time.Sleep(wait)
			if synctest.Wait(); rings.Load() != want {
				t.Errorf("it has rung %d times, want %d", rings.Load(), want)
			}
		}
		alarm.Set(time.Now().Add(time.Hour + time.Second))
		after(time.Hour, 0)
		after(time.Second, 1)
		after(day, 1)
		alarm.Set(time.Now().Add(time.Hour))
		slept.Store(int64(8 * time.Hour))
		after(longestNap, 2)
		alarm.Set(alarm.now().Add(time.Minute))
		alarm.Set(time.Time{})
		after(day, 2)
	})
}

func TestTheHeartbeatKeepsToItsHours(t *testing.T) {
	night := Pulse{Every: 3 * time.Hour, From: 22 * time.Hour, To: 4 * time.Hour, Zone: time.UTC}
	now, got := at(t, "2027-01-08 00:30 +0000"), []string{}
	for range 4 {
		now = night.Next(now)
		got = append(got, now.Format("15:04"))
		if !night.Active(now.Add(time.Second)) {
			t.Errorf("%v is not within the hours", now)
		}
	}
	if want := []string{"01:00", "04:00", "22:00", "01:00"}; !cmp.Equal(got, want) || night.Active(at(t, "2027-01-08 12:00 +0000")) {
		t.Errorf("got %v, want %v", got, want)
	}
	always := Pulse{Every: 7 * time.Hour, Zone: time.UTC}
	if got := always.Next(at(t, "2027-01-08 21:00 +0000")); !got.Equal(at(t, "2027-01-09 00:00 +0000")) {
		t.Errorf("got %v", got)
	}
}

func TestAChecklistOfCommentsAndHeadingsIsEmpty(t *testing.T) {
	for text, want := range map[string]string{
		"# Checklist\n\n<!-- - mail\n-->\n## More\n- [ ]\n-\n1.\n---\n": "",
		"Checklist\n=========\n<!-- never closed\n- mail":               "",
		"# 清单\n<!-- c -->- 扫描收件箱\n":                                     "# 清单\n- 扫描收件箱",
		"- [ ] mail\n---": "- [ ] mail\n---",
	} {
		if got := Checklist(text); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
