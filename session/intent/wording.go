package intent

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"qwenaudio/assets"
)

// briefly is how many characters of an objective or a result are said.
const briefly = 200

// phrases are assets/text/intent.
type phrases struct {
	Okay, Dropped, NothingSaid, NoChange, Timer, Alarm, Shopping string
	// Ask is by slot or kind, and Off and Unsure by tool.
	Ask, Confirm, Unsure, Off, Done, Status, Repeat map[string]string
	Units                                           map[string][2]string
	Weekdays                                        [7]string
	List, Task, LastTask, Comma, And                string
	Clock, Date, Today, Tomorrow, OnDay, In, Then   string
}

// A wording speaks one language, to a user at one time.
type wording struct {
	*phrases
	now time.Time
}

var (
	english = sync.OnceValue(func() *phrases { return assets.Words[phrases]("intent", "en") })
	chinese = sync.OnceValue(func() *phrases { return assets.Words[phrases]("intent", "zh") })
)

// wordingFor answers in the language of the request.
func wordingFor(text string, scene Scene) wording {
	if isChinese(text) {
		return wording{chinese(), scene.Now}
	}
	return wording{english(), scene.Now}
}

func (w wording) join(things []string) string {
	if last := len(things) - 1; last > 0 {
		return strings.Join(things[:last], w.Comma) + w.And + things[last]
	}
	return strings.Join(things, "")
}

func (w wording) list(name string) string { return fmt.Sprintf(w.List, rewrite("list word", name)) }

func (w wording) task(id string) string {
	if id == "" || id == "last" {
		return w.LastTask
	}
	return fmt.Sprintf(w.Task, id)
}

// entry is a line of memory without its bullet and full stop.
func entry(line string) string { return strings.TrimRight(strings.TrimLeft(line, "-*+ "), ".。") }

func (w wording) date(t time.Time) string {
	return fmt.Sprintf(w.Date, w.Weekdays[t.Weekday()], t.Month(), int(t.Month()), t.Day(), t.Year())
}

// at is a time, with its day unless that is today.
func (w wording) at(t time.Time) string {
	t = t.In(w.now.Location())
	switch t.Format(time.DateOnly) {
	case w.now.Format(time.DateOnly):
		return fmt.Sprintf(w.Today, t.Format(w.Clock))
	case w.now.AddDate(0, 0, 1).Format(time.DateOnly):
		return fmt.Sprintf(w.Tomorrow, t.Format(w.Clock))
	}
	return fmt.Sprintf(w.OnDay, w.Weekdays[t.Weekday()], t.Month(), int(t.Month()), t.Day(), t.Format(w.Clock))
}

func (w wording) length(d time.Duration) string {
	var parts []string
	for i, unit := range []time.Duration{oneDay, time.Hour, time.Minute, time.Second} {
		if count := int(d / unit); count > 0 {
			parts = append(parts, fmt.Sprintf(w.Units[[]string{"day", "hour", "minute", "second"}[i]][min(count, 2)-1], count))
		}
		d %= unit
	}
	return strings.Join(parts, w.Then)
}
