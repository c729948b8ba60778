package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"qwenaudio/internal/api"
)

const furthest = 100 * 365 * day

// Plan works out when something that is asked for now is first due.
func Plan(when api.When, now time.Time) (api.Schedule, error) {
	s := api.Schedule{Type: "at", TimeZone: when.TimeZone, Cron: strings.TrimSpace(when.Cron), Recurrence: cmp.Or(strings.ToLower(when.Recurrence), api.OneOff)}
	if _, err := time.LoadLocation(s.TimeZone); err != nil {
		return s, fmt.Errorf("%.60q is not a time zone such as Europe/Berlin", s.TimeZone)
	}
	first, err := now, error(nil)
	switch {
	case s.Cron != "":
		s.Recurrence = api.Cron
	case !slices.Contains([]string{api.OneOff, api.Daily, api.Weekly, api.Weekdays}, s.Recurrence):
		return s, fmt.Errorf("a schedule repeats daily, weekly, on weekdays or by a cron line, not %.40q", s.Recurrence)
	default:
		if first, err = parseTime(when.At, now.In(s.Zone()), s.Recurrence == api.OneOff); err != nil {
			return s, err
		}
	}
	s.First = first.UnixMilli()
	if s.At, err = Upcoming(s, now); err != nil {
		return s, err
	}
	if s.At <= now.UnixMilli() {
		const layout = "2006-01-02 15:04:05 -07:00"
		return s, fmt.Errorf("%s has passed: it is now %s", first.In(s.Zone()).Format(layout), now.In(s.Zone()).Format(layout))
	}
	return s, nil
}

// Upcoming is a schedule's next time, in milliseconds. Only that of a one-off can have passed.
func Upcoming(s api.Schedule, now time.Time) (int64, error) {
	rule, err := RuleOf(s)
	if rule == nil {
		return s.First, err
	}
	if start := time.UnixMilli(s.First).Add(-time.Second); start.After(now) {
		now = start
	}
	next := rule.Next(now)
	if next.IsZero() {
		return 0, fmt.Errorf("the cron line %q names a day that never comes", s.Cron)
	}
	return next.UnixMilli(), nil
}

// parseTime takes a delay, an ISO time, or a time of day with or without its day.
func parseTime(text string, now time.Time, once bool) (time.Time, error) {
	text = strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(text, "：", ":")), " "))
	if text == "" {
		return now, errors.New("a schedule needs a time, a delay or a cron line")
	}
	if delay, ok := parseDelay(strings.ToLower(strings.TrimPrefix(text, "IN "))); ok {
		return now.Add(delay), nil
	} else if delay, ok := strings.CutPrefix(text, "IN "); ok {
		return now, fmt.Errorf("%.60q is not a delay such as 90s, 20m, 1h30m or 2d", strings.ToLower(delay))
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05 Z07:00"} {
		if at, err := time.Parse(layout, strings.Replace(strings.Replace(text, "T", " ", 1), " ", "T", 1)); err == nil {
			return at, nil
		}
	}
	wall, ok := parseWall(text, now)
	if !ok {
		return now, fmt.Errorf("%.60q is not a time such as 20m, 17:30, \"fri 9:00\" or \"2030-05-17 09:00\"", strings.ToLower(text))
	}
	at := moment(wall, now.Location())
	if !once && !wallOf(at).Equal(wall) { // the clocks skip it on that day, but it must stay the time of the others
		at = moment(wall.AddDate(0, 0, -7), now.Location())
	}
	return at, nil
}

// parseDelay adds whole days, as in "2d12h", to Go's durations.
func parseDelay(text string) (time.Duration, bool) {
	var days uint64
	if count, rest, ok := strings.Cut(text, "d"); ok {
		var err error
		if days, err = strconv.ParseUint(count, 10, 15); err != nil {
			return 0, false
		}
		text = cmp.Or(rest, "0s")
	}
	delay, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	return time.Duration(days)*day + delay, err == nil && delay < furthest
}

func parseWall(text string, now time.Time) (time.Time, bool) {
	date, clock, dated := strings.Cut(text, " ")
	if !dated && strings.Contains(text, "T") {
		date, clock, _ = strings.Cut(text, "T")
	} else if !dated || clock == "AM" || clock == "PM" {
		date, clock = "", text
	}
	sinceMidnight, ok := parseClock(strings.ReplaceAll(clock, " ", ""))
	if midnight, err := time.Parse(time.DateOnly, date); err == nil {
		return midnight.Add(sinceMidnight), ok
	}
	for ahead := range 8 {
		wall := wallOf(now).Truncate(day).AddDate(0, 0, ahead).Add(sinceMidnight)
		weekday := strings.ToUpper(wall.Weekday().String())
		if date == "TODAY" || date == "TOMORROW" && ahead == 1 || (date == "" || date == weekday || date == weekday[:3]) && wall.After(wallOf(now)) {
			return wall, ok
		}
	}
	return now, false
}

func parseClock(text string) (time.Duration, bool) {
	for _, layout := range []string{"15:04", time.TimeOnly, time.Kitchen, "3PM"} {
		if at, err := time.Parse(layout, text); err == nil {
			return at.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)), true
		}
	}
	return 0, false
}
