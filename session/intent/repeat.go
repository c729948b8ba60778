package intent

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// repeat makes the moment the first of many. how may be nil.
func (m *moment) repeat(how *match) {
	for _, recurrence := range []string{"daily", "weekly", "weekdays"} {
		if how.has(recurrence) {
			m.recurrence = recurrence
		}
	}
	var days string
	switch {
	case m.at.IsZero():
	case how.has("weekends"):
		days = "* * 0,6"
	case how.has("chosen"):
		days = "* * " + cronWeekdays(how.get("chosen"))
	case how.has("monthly"):
		days = fmt.Sprint(m.at.Day(), " * *")
	}
	if days != "" {
		m.cron, m.at = fmt.Sprint(m.at.Minute(), " ", m.at.Hour(), " ", days), time.Time{}
	}
}

// cronWeekdays reads "Monday, and Friday to Sunday".
func cronWeekdays(text string) string {
	var days []string
	last, through := time.Sunday, false
	for _, word := range words(text) {
		named := slices.IndexFunc(english().Weekdays[:], func(name string) bool { return strings.HasPrefix(word, strings.ToLower(name)) })
		if named < 0 {
			through = word != "and" && word != "every" && word != "on"
			continue
		}
		for through && (last+1)%7 != time.Weekday(named) {
			last = (last + 1) % 7
			days = append(days, strconv.Itoa(int(last)))
		}
		days, last, through = append(days, strconv.Itoa(named)), time.Weekday(named), false
	}
	return strings.Join(days, ",")
}

// cronEvery is empty for a period that cron would not keep evenly. Several hours count from now, as between two doses.
func cronEvery(period time.Duration, now time.Time) string {
	switch hours := int(period / time.Hour); {
	case period == time.Hour:
		return "0 * * * *"
	case period%time.Hour == 0 && period < oneDay && oneDay%period == 0:
		return fmt.Sprintf("%d %d-23/%d * * *", now.Minute(), now.Hour()%hours, hours)
	case period%time.Minute == 0 && time.Hour%period == 0:
		return fmt.Sprintf("*/%d * * * *", period/time.Minute)
	}
	return ""
}
