package schedule

import (
	"regexp"
	"strings"
	"time"
)

// A Pulse is the heartbeat's times. They count from the start of each day's active hours, so a restart moves none.
type Pulse struct {
	Every time.Duration
	// From and To are times of day. Unless To is the later, it is on the next day.
	From, To time.Duration
	Zone     *time.Location
}

// hours are the active ones that begin so many days from now.
func (p Pulse) hours(now time.Time, days int) (start, end time.Time) {
	midnight, to := wallOf(now.In(p.Zone)).Truncate(day).AddDate(0, 0, days), p.To
	if to <= p.From {
		to += day
	}
	return moment(midnight.Add(p.From), p.Zone), moment(midnight.Add(to), p.Zone)
}

// Next is the first beat after now.
func (p Pulse) Next(now time.Time) time.Time {
	for days := -1; ; days++ {
		start, end := p.hours(now, days)
		if start.After(now) {
			return start
		}
		if beat := start.Add(now.Sub(start).Truncate(p.Every) + p.Every); !beat.After(end) {
			return beat
		}
	}
}

// Active reports whether now is within the hours, their last minute included.
func (p Pulse) Active(now time.Time) bool {
	for _, days := range []int{-1, 0} {
		if start, end := p.hours(now, days); !now.Before(start) && now.Before(end.Add(time.Minute)) {
			return true
		}
	}
	return false
}

// Checklist is HEARTBEAT.md without its comments; empty if the rest is only headings, rules and empty items.
func Checklist(text string) string {
	text = strings.TrimSpace(regexp.MustCompile(`(?s)<!--.*?(-->|$)`).ReplaceAllString(text, ""))
	frame := regexp.MustCompile(`(?m)^[ \t]*(#.*|[^-*+\s].*\n[ \t]*(=+|--+)[ \t]*|(\d+[.)]|[-*+_= \t]*)[ \t]*(\[[ xX]?\])?[ \t]*)$`)
	if strings.TrimSpace(frame.ReplaceAllString(text, "")) == "" {
		return ""
	}
	return text
}
