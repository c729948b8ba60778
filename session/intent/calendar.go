package intent

import (
	"cmp"
	"slices"
	"strings"
	"time"

	dates "github.com/olebedev/when/rules"
	"github.com/olebedev/when/rules/en"
)

// usualHour is for a day that is given with no time.
const usualHour = 9

// readDay returns the day, or zero if there is no such. If the same words could mean a later one, step leads to it.
func readDay(m *match, now time.Time) (day time.Time, step func(time.Time) time.Time) {
	// From noon, a day that the clocks lengthen or shorten still ends on the right date.
	noon := time.Date(now.Year(), now.Month(), now.Day(), 12, 0, 0, 0, now.Location())
	by := func(years, months, days int) func(time.Time) time.Time {
		return func(t time.Time) time.Time { return t.AddDate(years, months, days) }
	}
	switch {
	case m.has("oneday"):
		return noon.AddDate(0, 0, 1), nil
	case m.has("twodays"):
		return noon.AddDate(0, 0, 2), nil
	case m.has("nextweek"):
		return noon.AddDate(0, 0, 7), nil
	case m.has("weekend"): // its Saturday, or else its Sunday
		return noon.AddDate(0, 0, sinceMonday(time.Saturday)-sinceMonday(now.Weekday())), by(0, 0, 1)
	case m.has("weekday"): // in a week that begins on Monday
		ahead := sinceMonday(time.Weekday(number(m.get("weekday")))) - sinceMonday(now.Weekday())
		if m.has("following") {
			ahead += 7
		}
		return noon.AddDate(0, 0, ahead), by(0, 0, 7)
	case m.has("date"):
		date, month := int(number(m.get("date"))), time.Month(cmp.Or(number(m.get("month")), float64(now.Month())))
		if step = by(1, 0, 0); !m.has("month") {
			if step = by(0, 1, 0); date < now.Day() {
				month++
			}
		}
		if day = time.Date(now.Year(), month, date, 12, 0, 0, 0, now.Location()); day.Day() != date {
			return time.Time{}, nil
		}
		return day, step
	}
	said := strings.ReplaceAll(strings.ToLower(m.get("day")), "the ", "")
	var found dates.Context
	for _, rule := range en.All {
		if hit := rule.Find(said); hit != nil {
			_, _ = hit.Apply(&found, &dates.Options{}, noon) // what it cannot read changes nothing
		}
	}
	switch {
	case found.Month != nil && found.Day != nil:
		if day = time.Date(now.Year(), time.Month(*found.Month), *found.Day, 12, 0, 0, 0, now.Location()); day.Day() != *found.Day {
			return time.Time{}, nil
		}
		return day, by(1, 0, 0)
	case strings.ContainsAny(said, "0123456789"):
		return time.Time{}, nil
	case said == "today" || said == "今天":
		return noon, nil
	case m.has("following"):
		weekday := noon.Add(found.Duration).Weekday()
		return noon.AddDate(0, 0, 7+sinceMonday(weekday)-sinceMonday(now.Weekday())), nil
	case !strings.Contains(said, "next"):
		found.Duration %= 7 * oneDay // on a Friday, "Friday at five" may yet be today
	}
	return noon.Add(found.Duration), by(0, 0, 7)
}

func sinceMonday(day time.Weekday) int { return (int(day) + 6) % 7 }

// timesOfDay are those that a clock's words could mean in text. dated says that it has a day, or repeats.
func timesOfDay(clock, part *match, text string, dated bool) dayTimes {
	if clock == nil {
		for name, hour := range map[string]int{"afternoon": 15, "evening": 18, "night": 20} {
			if part.has(name) {
				return dayTimes{minutes: []int{hour * 60}}
			}
		}
		return dayTimes{minutes: []int{usualHour * 60}}
	}
	hour, minute := int(number(clock.get("h"))), int(number(clock.get("m")))
	switch {
	case clock.has("half"):
		minute = 30
	case clock.has("quarter"):
		minute = 15
	}
	if hour > 24 || minute > 59 {
		return dayTimes{}
	}
	if clock.has("before") {
		minute = -minute
	}
	am, pm := hour%12*60+minute, hour%12*60+minute+12*60
	switch {
	case clock.has("noon"), clock.has("pm"):
		return dayTimes{minutes: []int{pm}}
	case clock.has("midnight"), part.has("night") && (hour == 12 || hour < 4):
		return dayTimes{minutes: []int{am + 24*60}}
	case hour > 12 || hour == 0 || strings.HasPrefix(clock.get("h"), "0"):
		return dayTimes{minutes: []int{hour*60 + minute}}
	case clock.has("am"), part.has("morning"), part == nil && holds("waking", text):
		return dayTimes{minutes: []int{am}}
	case part != nil, find("late", text).has("surely"):
		return dayTimes{minutes: []int{pm}}
	case hour%12 >= 6:
		byHabit := dated || holds("alarm", text)
		return dayTimes{[]int{am, pm}, byHabit, byHabit && holds("late", text) || !byHabit && holds("early", text)}
	case dated && hour >= 4 && hour < 6 && holds("alarm", text): // to get up by, or else to fetch the children
		return dayTimes{[]int{am, pm}, true, holds("purpose", text)}
	}
	return dayTimes{minutes: []int{pm, am}, byHabit: dated}
}

type dayTimes struct {
	minutes []int // after midnight
	// With byHabit the likelier comes first, and is taken if it can be. Otherwise the sooner is.
	byHabit bool
	// doubtful says that other words speak against the habit.
	doubtful bool
}

// next is the first of the times to come on the day, or on any day if that is zero. It is zero if all have passed.
func next(now, day time.Time, step func(time.Time) time.Time, times dayTimes) time.Time {
	days := []time.Time{day}
	switch {
	case day.IsZero():
		days = []time.Time{now.AddDate(0, 0, -1), now, now.AddDate(0, 0, 1)}
	case step != nil:
		days = append(days, step(day))
	}
	var coming []time.Time
	for _, minutes := range times.minutes {
		for _, on := range days {
			if at := time.Date(on.Year(), on.Month(), on.Day(), 0, minutes, 0, 0, now.Location()); at.After(now) {
				coming = append(coming, at)
			}
		}
	}
	switch {
	case len(coming) == 0:
		return time.Time{}
	case times.byHabit:
		return coming[0]
	}
	return slices.MinFunc(coming, time.Time.Compare)
}
