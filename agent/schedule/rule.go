// Package schedule says when things are due, by the clock on the user's wall.
package schedule

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/netresearch/go-cron"

	"qwenaudio/internal/api"
)

const (
	day       = 24 * time.Hour
	everyHour = 1<<24 - 1 // as cron's bits
)

// A Rule gives the times of a schedule that repeats.
type Rule struct {
	spec *cron.SpecSchedule
	zone *time.Location
}

// RuleOf is nil for a schedule that fires once.
func RuleOf(s api.Schedule) (*Rule, error) {
	zone := s.Zone()
	first := time.UnixMilli(s.First).In(zone)
	days := map[string]string{api.Daily: "*", api.Weekdays: "1-5", api.Weekly: fmt.Sprint(int(first.Weekday()))}[s.Recurrence]
	line := s.Cron
	if days != "" {
		line = fmt.Sprintf("%d %d * * %s", first.Minute(), first.Hour(), days)
	} else if s.Recurrence != api.Cron {
		return nil, nil
	}
	spec, err := parseCron(line)
	if err != nil {
		return nil, fmt.Errorf("%.80q is not a cron line such as \"0 9 * * mon-fri\": %w", line, err)
	}
	if days != "" {
		spec.Second = 1 << first.Second()
	}
	return &Rule{spec, zone}, nil
}

func parseCron(line string) (*cron.SpecSchedule, error) {
	if strings.Contains(line, "TZ=") {
		return nil, errors.New("its time zone is given apart")
	}
	parsed, err := cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.DowOrDom).Parse(line)
	if err != nil {
		return nil, err
	}
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, errors.New("write an interval as in \"*/15 * * * *\"")
	}
	spec.MaxSearchYears = 9 // the longest wait for a leap day
	return spec, nil
}

// Next is the first time after a moment; zero if there is none.
// As in cron, what runs every hour goes on through a change of the clocks, and all else happens once on that day.
func (r *Rule) Next(after time.Time) time.Time {
	if r.spec.Hour&everyHour == everyHour {
		return r.spec.Next(after.In(r.zone))
	}
	for wall := r.spec.Next(wallOf(after.In(r.zone))); !wall.IsZero(); wall = r.spec.Next(wall) {
		if at := moment(wall, r.zone); at.After(after) {
			return at
		}
	}
	return time.Time{}
}

// Latest is the last of the times from due to now. It looks back from now, so a long absence costs no more than a short one.
func (r *Rule) Latest(due, now time.Time) time.Time {
	from := due
	for span := time.Hour; span < min(now.Sub(due), furthest); span *= 2 {
		if at := r.Next(now.Add(-span)); !at.IsZero() && !at.After(now) {
			from = at
			break
		}
	}
	for at := r.Next(from); !at.IsZero() && !at.After(now); at = r.Next(at) {
		from = at
	}
	return from
}

// wallOf is what a clock shows at t, as a time in UTC, where no hour is skipped or repeated.
func wallOf(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// moment is when a zone's clocks first show wall or, if they skip it, when they jump. time.Date promises neither.
func moment(wall time.Time, zone *time.Location) time.Time {
	var at time.Time
	for _, side := range []time.Duration{day, -day} {
		_, offset := wall.Add(side).In(zone).Zone()
		if candidate := wall.Add(-time.Duration(offset) * time.Second).In(zone); at.IsZero() || wallOf(candidate).Equal(wall) || !wallOf(at).Equal(wall) {
			at = candidate
		}
	}
	if !wallOf(at).Equal(wall) {
		at, _ = at.ZoneBounds()
	}
	return at
}
