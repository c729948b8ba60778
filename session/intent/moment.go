package intent

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	oneDay = 24 * time.Hour
	// gap stands where a time was cut out of a request.
	gap = "¦"
)

// A moment is when something is to happen.
type moment struct {
	delay      time.Duration
	at         time.Time
	recurrence string
	cron       string
	// unclear marks a date or a way of repeating that we cannot write down. Going by the rest would be wrong.
	unclear bool
	// dayWords were understood although the hour was not, and hourWords lack only am or pm. An answer need not repeat them.
	// The first include what speaks for the evening.
	dayWords, hourWords string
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
	text, restore := masked(rewrite("numerals", withDigits(text)))
	c := cutter{text}
	if when = c.cutMoment(now, anyLength); c.cut(find("unread time", c.rest)) != nil {
		when.unclear = true
	}
	return when, restore.Replace(c.left())
}

// masked hides the words of a subject that only look like a time: "the weekly report", "12 Station Road".
func masked(text string) (string, *strings.Replacer) {
	const firstMask, mostMasks = '\uE000', 4 // of private use, so no pattern reads them
	var pairs []string
	for i := range rune(mostMasks) {
		m := find("no time", text)
		if m == nil {
			break
		}
		pairs = append(pairs, string(firstMask+i), text[m.start:m.end])
		text = text[:m.start] + string(firstMask+i) + text[m.end:]
	}
	return text, strings.NewReplacer(pairs...)
}

// completed reads the answer to our question about m.
func (m moment) completed(answer string, now time.Time) (when moment, rest string) {
	answer = rewrite("half of day", answer)
	hour, part := holds("clock", answer), holds("part of day", answer)
	if part && !hour {
		answer += " " + rewrite("bare hour", m.hourWords)
	}
	if (hour || part) && m.dayWords != "" && !slices.ContainsFunc([]string{"day", "today", "repeat", "delay"}, func(its string) bool { return holds(its, answer) }) {
		answer = m.dayWords + " " + rewrite("bare hour", answer)
	}
	if when, rest = readMoment(answer, now, true); !m.unclear {
		when.recurrence = cmp.Or(when.recurrence, m.recurrence)
	}
	return when, rest
}

func (c *cutter) cutMoment(now time.Time, anyLength bool) (when moment) {
	text := c.rest
	repeat := c.cut(find("repeat", c.rest))
	if every := length(repeat.get("lengths")); every > 0 || repeat.has("hourly") {
		when.cron = cronEvery(cmp.Or(every, time.Hour), now)
		when.unclear = c.cut(find("bounded", c.rest)) != nil || c.cut(find("clock", c.rest)) != nil || when.cron == ""
		return when
	}
	if lead := find("lead", c.rest); lead != nil && repeat == nil {
		others := cutter{c.rest[:lead.start] + c.rest[lead.end:]}
		if event := others.cutMoment(now, false); !event.at.IsZero() {
			at := event.at.Add(-length(lead.get("lengths")))
			*c = others
			return moment{at: at, unclear: !at.After(now)}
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
	if repeat == nil && delay < oneDay && c.cut(find("stray length", c.rest)) != nil {
		return moment{unclear: true}
	}
	if delay%oneDay != 0 {
		return moment{delay: delay, unclear: repeat != nil}
	}
	hour := c.cut(hourAsked(c.rest))
	var part, date *match
	if hour == nil || !holds("subject day", c.rest) {
		if part = c.cut(find("part of day", c.rest)); delay == 0 {
			date = c.cut(find("day", c.rest))
		}
	}
	var day time.Time
	var step func(time.Time) time.Time
	if delay > 0 {
		day = now.AddDate(0, 0, int(delay/oneDay))
	} else if date != nil {
		if day, step = readDay(date, now); day.IsZero() {
			return moment{unclear: true}
		}
		if year := find("year", c.rest); year != nil && strings.ContainsAny(date.get("day"), "0123456789") {
			day, step = day.AddDate(int(number(c.cut(year).get("year")))-day.Year(), 0, 0), nil
		}
	} else if holds("stray date", c.rest) {
		return moment{unclear: true}
	}
	if c.cut(find("shifted", c.rest)) != nil || repeat != nil && c.cut(find("bounded", c.rest)) != nil || repeat.has("other") {
		return moment{unclear: true}
	}
	when.dayWords = strings.Join([]string{find("late", text).words(), repeat.words(), after.words(), date.words()}, " ")
	switch times := timesOfDay(hour, part, text, !day.IsZero() || repeat != nil); {
	case hour == nil && part == nil && c.cut(find("vague hour", c.rest)) != nil:
	case hour == nil && part == nil && delay > 0:
		when.delay = delay
	case times.doubtful:
		when.hourWords = hour.words()
	case hour != nil || part != nil || !day.IsZero() && day.Format(time.DateOnly) != now.Format(time.DateOnly):
		when.at = next(now, day, step, times)
	}
	when.repeat(repeat)
	return when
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
