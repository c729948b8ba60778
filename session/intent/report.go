package intent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/memory"
	"qwenaudio/session/spoken"
)

// mostRead is how many tasks or lines of memory are read out.
const mostRead = 8

// A result has the fields of all the built-in tools' results.
type result struct {
	api.ListResult
	Code    string `json:"error_code"`
	Message string `json:"user_message"`

	UTC       time.Time `json:"iso_utc"`
	Items     []struct{ Text string }
	Lists     []struct{ List string }
	Documents []struct{ Content string }
	Results   []struct {
		Number               int
		Title, Snippet, Text string
	}
	Summary, Text string
	Structured    json.RawMessage `json:"structured_content"`

	Number     int
	WorkStatus string    `json:"work_status"`
	Waiting    bool      `json:"authorization_pending"`
	Doing      string    `json:"last_activity"`
	At         time.Time `json:"execute_at"`
	Recurrence string
	Tasks      []listedTask
	WaitsFor   int `json:"waits_for"`
	Decision   api.Decision
	Result     json.RawMessage
}

type listedTask struct {
	Number    int
	Objective string
	Status    api.TaskStatus
	At        time.Time `json:"execute_at"`
}

// Report says exactly what the calls did, given their results. With byModel, results that
// hold outside text are left for the language model to word, and more says that there were some.
func (p Plan) Report(results []string, byModel bool) (text string, more bool) {
	var sentences []string
	for i, q := range p.requests {
		got, tool := decode[result]([]byte(results[i])), p.Calls[i].Tool
		if tool == consentTool && got.Code == "" {
			sentences = append(sentences, p.voice.Done[string(got.Decision)])
			if got.Result == nil || got.Decision == api.Reject {
				continue
			}
			got, tool = decode[result](got.Result), ""
		}
		sentence, outside := p.voice.report(tool, q, got)
		if outside && byModel {
			more = true
		} else {
			sentences = append(sentences, sentence)
		}
	}
	return strings.Join(sentences, " "), more
}

func (w wording) say(phrase string, values ...any) string {
	return fmt.Sprintf(w.Done[phrase], values...)
}

func (w wording) report(tool string, q request, got result) (sentence string, outside bool) {
	switch {
	case got.Code == "rejected" || got.Code == "not_approved":
		return w.Dropped, false
	case got.Code == string(memory.NotFound):
		return w.Done["nothing_to_forget"], false
	case got.Code != "":
		return w.say("failed", plain.Clip(plain.Line(cmp.Or(got.Message, got.Text, got.Code)), 2*briefly)), false
	}
	switch tool {
	case clockTool:
		return w.time(q, got.UTC.In(w.now.Location())), false
	case remindTool:
		return w.reminder(q, got), false
	case notesTool:
		return w.notes(q, got), false
	case memoryTool:
		return w.memory(q, got), false
	case spawnTool, statusTool, cancelTool, manageTool:
		return w.work(tool, q, got), false
	case searchTool, recallTool:
		if len(got.Results) == 0 {
			return cmp.Or(spoken.Gist(got.Summary), w.Done["nothing_found"]), false
		}
		best := got.Results[0]
		return w.say("found", cmp.Or(excerpt(cmp.Or(best.Snippet, best.Text)), excerpt(best.Title)), best.Number), true
	}
	return cmp.Or(excerpt(cmp.Or(got.Text, string(got.Structured))), w.Done[""]), true
}

// excerpt is outside text as one short line, in which nothing is Markdown's.
func excerpt(text string) string {
	bare := strings.Map(func(r rune) rune {
		if strings.ContainsRune("[]{}<>`*#\"|", r) {
			return ' '
		}
		return r
	}, plain.Clip(text, 4*briefly))
	return plain.Clip(plain.Line(bare), 2*briefly)
}

func (w wording) time(q request, now time.Time) string {
	switch {
	case !q.day.IsZero() && q.day.Format(time.DateOnly) != now.Format(time.DateOnly):
		return w.say("other_date", w.date(q.day))
	case !q.day.IsZero():
		return w.say("date", w.date(now))
	case q.kind == written:
		return w.say("time", now.Format(w.Clock)) + " " + w.say("date", w.date(now))
	case q.place == "":
		return w.say("time", now.Format(w.Clock))
	}
	if zone := zoneOf(q.place); zone != nil {
		return w.say("time_there", now.In(zone).Format(w.Clock), q.place)
	}
	return w.say("time_here", now.Format(w.Clock), q.place)
}

// zoneOf knows the cities and countries that zones are named after.
func zoneOf(place string) *time.Location {
	name := words(place)
	for i, word := range name {
		name[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	for _, region := range []string{"Europe/", "America/", "Asia/", "Africa/", "Australia/", "Pacific/", "US/", ""} {
		if zone, err := time.LoadLocation(region + strings.Join(name, "_")); err == nil && len(name) > 0 {
			return zone
		}
	}
	return nil
}

func (w wording) reminder(q request, got result) string {
	when := w.at(got.At)
	if delay := cmp.Or(q.when.delay, time.Duration(q.Delay*float64(time.Second))); delay > 0 && q.Reminder == w.Timer {
		return w.say("timer", w.length(delay))
	} else if delay > 0 {
		when = fmt.Sprintf(w.In, w.length(delay))
	}
	if got.Recurrence != "" && got.Recurrence != "once" {
		when += cmp.Or(w.Repeat[got.Recurrence], w.Repeat[""])
	}
	if q.Reminder == w.Alarm {
		return w.say("alarm", when)
	}
	return w.say(cmp.Or(q.Type, "reminder")+"_later", when, entry(q.Reminder))
}

func (w wording) notes(q request, got result) string {
	list := w.list(cmp.Or(got.List, q.List))
	var things, sentences []string
	for _, item := range got.Items {
		things = append(things, item.Text)
	}
	for _, other := range got.Lists {
		things = append(things, other.List)
	}
	for _, ambiguous := range got.Ambiguous {
		sentences = append(sentences, w.say("which", w.join(ambiguous.Candidates)))
	}
	for i, part := range [][]string{got.NotAdded, got.NotFound, got.Duplicates, got.Removed, got.Added} {
		if len(part) > 0 && (q.Action == "add" || q.Action == "remove") {
			sentences = append(sentences, w.say([]string{"full", "absent", "present", "removed", "added"}[i], w.join(part), list))
		}
	}
	slices.Reverse(sentences)
	switch {
	case sentences != nil:
		return strings.Join(sentences, " ")
	case got.Status == "ambiguous":
		return w.say("which", w.join(got.Candidates))
	case q.Action == "lists" && things == nil:
		return w.Done["no_lists"]
	case q.Action == "lists":
		return w.say("lists", w.join(things))
	case got.Status != "ok":
		return w.say(got.Status, list)
	case q.Action == "show" && things != nil:
		return w.say("items", list, w.join(things))
	}
	return w.say(q.Action, list)
}

func (w wording) memory(q request, got result) string {
	switch {
	case q.Action == "read":
		var lines []string
		for _, document := range got.Documents {
			for _, line := range memoryLines(document.Content) {
				lines = append(lines, entry(line))
			}
		}
		return w.some("known", lines)
	case q.Action == "append":
		return w.say("remembered", entry(q.Content))
	case *q.New != "":
		return w.say("remembered", entry(*q.New))
	}
	return w.say("forgot", entry(q.Old))
}

// some reads the first few of a kind of things.
func (w wording) some(phrase string, things []string) string {
	if len(things) == 0 {
		return w.Done["no_"+phrase]
	}
	sentence := w.say(phrase, strings.Join(things[:min(len(things), mostRead)], w.Done["between"]))
	if len(things) > mostRead {
		sentence += " " + w.say("more", len(things)-mostRead)
	}
	return sentence
}

func (w wording) work(tool string, q request, got result) string {
	objective := plain.Clip(plain.Line(cmp.Or(q.about, q.Objective)), briefly)
	switch {
	case q.ListAll:
		return w.tasks(q, got.Tasks)
	case got.Status == "not_found" && q.kind == unschedule:
		return w.Done["no_reminders"]
	case got.Status == "not_found":
		return w.Done["no_task"]
	case tool == spawnTool && got.WaitsFor > 0:
		return w.say("queued", got.Number, got.WaitsFor, entry(objective))
	case tool == spawnTool:
		return w.say("started", got.Number, entry(objective))
	case got.Status == "not_active":
		return w.say("not_active", got.Number)
	case q.kind == unschedule:
		return w.say("unscheduled", cmp.Or(entry(objective), w.task(q.WorkID)))
	case tool == manageTool && got.Status == "ok" && q.Action == "undo":
		return w.say("undone", got.Number)
	case tool == manageTool && got.Status == "ok":
		return w.Done[""]
	case tool != statusTool:
		return fmt.Sprintf(w.Status[got.Status], got.Number)
	case got.Waiting:
		return fmt.Sprintf(w.Status["waiting"], got.Number)
	}
	detail := spoken.Gist(decode[string](got.Result))
	if got.WorkStatus == string(api.StatusRunning) && got.Doing != "" {
		detail = w.say("doing", excerpt(got.Doing))
	}
	return strings.TrimSpace(fmt.Sprintf(w.Status[got.WorkStatus], got.Number) + " " + detail)
}

func (w wording) tasks(q request, all []listedTask) string {
	var reminders, active []string
	for _, task := range all {
		objective := plain.Clip(entry(plain.Line(task.Objective)), briefly/2)
		if task.Status == api.StatusScheduled {
			reminders = append(reminders, objective+w.Comma+w.at(task.At))
		} else if task.Status.Active() {
			active = append(active, w.task(fmt.Sprint(task.Number))+w.Comma+objective)
		}
	}
	switch q.kind {
	case scheduled:
		return w.some("reminders", reminders)
	case allTasks:
		return w.some("tasks", active)
	}
	return w.some("tasks", active) + " " + w.some("reminders", reminders)
}
