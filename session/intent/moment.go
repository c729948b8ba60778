package intent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	dates "github.com/olebedev/when/rules"
	"github.com/olebedev/when/rules/en"
)

const (
	oneDay = 24 * time.Hour
	// gap stands where a time was cut out of a request.
	gap = "¦"
	// usualHour is for a day that is given with no time.
	usualHour = 9
)

// A moment is when something is to happen.
type moment struct {
	delay      time.Duration
	at         time.Time
	recurrence string
	cron       string
	// unclear marks a date or a way of repeating that we cannot write down. Going by the rest would be wrong.
	unclear bool
}

func (m moment) known() bool { return !m.unclear && (m.delay > 0 || !m.at.IsZero() || m.cron != "") }

// A cutter takes the words about time out of a request.
type cutter struct{ rest string }

func (c *cutter) cut(m *match) *match {
	if m != nil {
		c.rest = c.rest[:m.start] + " " + gap + " " + c.rest[m.end:]
		c.rest = strings.ReplaceAll(strings.Join(strings.Fields(c.rest), " "), gap+" "+gap, gap)
	}
	return m
}

func (c *cutter) left() string {
	rest := strings.Join(strings.Fields(strings.ReplaceAll(c.rest, gap, "")), " ")
	return strings.Trim(strings.ReplaceAll(strings.ReplaceAll(rest, " ,", ","), ",,", ","), " ,")
}

// readMoment finds the time in text, and returns the other words. With anyLength, "ten minutes" needs no "in".
func readMoment(text string, now time.Time, anyLength bool) (when moment, rest string) {
	c := cutter{withDigits(text)}
	repeat := c.cut(find("repeat", c.rest))
	if every := length(repeat.get("lengths")); every > 0 || repeat.has("hourly") {
		when.cron = cronEvery(cmp.Or(every, time.Hour))
		when.unclear = when.cron == ""
		return when, c.left()
	}
	if lead := find("lead", c.rest); lead != nil && repeat == nil {
		if event, rest := readMoment(c.rest[:lead.start]+c.rest[lead.end:], now, false); !event.at.IsZero() {
			at := event.at.Add(-length(lead.get("lengths")))
			return moment{at: at, unclear: !at.After(now)}, rest
		}
	}
	after := c.cut(find("delay", c.rest))
	delay := length(after.get("lengths"))
	if after.has("bare") {
		delay = length(after.get("bare") + " minutes")
	}
	if delay == 0 && anyLength {
		delay = length(c.cut(find("bare delay", c.rest)).get("lengths"))
	}
	if delay%oneDay != 0 {
		return moment{delay: delay, unclear: repeat != nil}, c.left()
	}
	hour := c.cut(hourAsked(c.rest))
	part := c.cut(find("part of day", c.rest))
	var day time.Time
	var step func(time.Time) time.Time
	if delay > 0 {
		day = now.AddDate(0, 0, int(delay/oneDay))
	} else if m := c.cut(find("day", c.rest)); m != nil {
		if day, step = readDay(m, now); day.IsZero() {
			return moment{unclear: true}, c.left()
		}
	} else if holds("stray date", c.rest) {
		return moment{unclear: true}, c.left()
	}
	switch {
	case hour == nil && part == nil && delay > 0:
		when.delay = delay
	case hour != nil || part != nil || !day.IsZero() && day.YearDay() != now.YearDay():
		when.at = next(now, day, step, timesOfDay(hour, part, holds("waking", text), !day.IsZero() || repeat != nil || holds("alarm", text)))
	}
	when.repeat(repeat)
	return when, c.left()
}

// hourAsked is the time of day that is meant for the reminder, of those in "my train is at four, remind me at three"
// or "remind me to book the 7:15 at noon".
func hourAsked(text string) *match {
	for _, cue := range []string{"asking", "preposition"} {
		if from := find(cue, text); from != nil {
			if hour := leftmost("clock", strings.Repeat(" ", from.start)+text[from.start:]); hour != nil && hour.start <= from.end {
				return hour
			}
		}
	}
	return leftmost("clock", text)
}

// withDigits writes "the twenty-fifth of May" as "the 25th of May".
func withDigits(text string) string {
	m := find("ordinal", text)
	if m == nil {
		return text
	}
	day := number(rewrite("cardinal", m.get("cut")))
	return text[:m.start] + humanize.Ordinal(int(day)) + text[m.end:]
}

func (m *moment) repeat(how *match) {
	for _, recurrence := range []string{"daily", "weekly", "weekdays"} {
		if how.has(recurrence) {
			m.recurrence = recurrence
		}
	}
	switch {
	case how.has("other"):
		m.unclear = true
	case m.at.IsZero():
	case how.has("weekends"):
		m.cron, m.at = fmt.Sprintf("%d %d * * 0,6", m.at.Minute(), m.at.Hour()), time.Time{}
	case how.has("monthly"):
		m.cron, m.at = fmt.Sprintf("%d %d %d * *", m.at.Minute(), m.at.Hour(), m.at.Day()), time.Time{}
	}
}

// cronEvery is empty for a period that cron would not keep evenly.
func cronEvery(period time.Duration) string {
	switch {
	case period%time.Hour == 0 && period < oneDay && oneDay%period == 0:
		return fmt.Sprintf("0 */%d * * *", period/time.Hour)
	case period%time.Minute == 0 && time.Hour%period == 0:
		return fmt.Sprintf("*/%d * * * *", period/time.Minute)
	}
	return ""
}

// length adds up "an hour and ten minutes".
func length(text string) (total time.Duration) {
	const most = 1e4 // of any unit, which keeps the sum from overflowing
	units := map[string]time.Duration{"seconds": time.Second, "minutes": time.Minute, "hours": time.Hour, "days": oneDay, "weeks": 7 * oneDay}
	for m := find("length", text); m != nil; m = find("length", text) {
		count := number(m.get("n"))
		switch {
		case count > most:
			return 0
		case m.has("half"):
			count += 0.5
		case m.has("quarter"):
			count += 0.25
		}
		for name, unit := range units {
			if m.has(name) {
				total += time.Duration(count * float64(unit))
			}
		}
		text = text[m.end:]
	}
	return total
}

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
		return noon.AddDate(0, 0, int(time.Saturday)-cmp.Or(int(now.Weekday()), 7)), by(0, 0, 1)
	case m.has("weekday"): // in a week that begins on Monday
		ahead := int(cmp.Or(number(m.get("weekday")), 7)) - cmp.Or(int(now.Weekday()), 7)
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
	case !strings.Contains(said, "next"):
		found.Duration %= 7 * oneDay // on a Friday, "Friday at five" may yet be today
	}
	return noon.Add(found.Duration), by(0, 0, 7)
}

// timesOfDay are the minutes after midnight that the words could mean. With byHabit
// the likelier comes first and is taken if it can be; otherwise the sooner is.
func timesOfDay(clock, part *match, waking, byHabit bool) dayTimes {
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
	case clock.has("am"), part.has("morning"), waking && part == nil:
		return dayTimes{minutes: []int{am}}
	case part != nil:
		return dayTimes{minutes: []int{pm}}
	case hour%12 < 6:
		return dayTimes{[]int{pm, am}, byHabit}
	}
	return dayTimes{[]int{am, pm}, byHabit}
}

type dayTimes struct {
	minutes []int
	byHabit bool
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
