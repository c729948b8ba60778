package intent

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"qwenaudio/internal/api"
)

// A request is one thing that the user asked for, with as many of its arguments as are known.
type request struct {
	kind kind
	arguments
	// named says that the user's words asked for exactly this, or said yes to it.
	named bool
	// unsure says that it is only a guess, which is put to the user whatever it would do.
	unsure bool
	// support is how likely the classifier finds it.
	support float64

	when moment
	// about is the words by which a task or reminder is meant, and then its own.
	about string
	all   bool
	// sameList is for "and read it back".
	sameList bool
	// place and day are for a question about the time elsewhere, or about a date.
	place string
	day   time.Time

	call api.IntendedCall // if it is written
	// wanted are the required parameters that a written call still lacks.
	wanted []parameter
}

// A slot is an argument that can be asked for.
type slot string

const (
	noSlot      slot = ""
	itemsSlot   slot = "items"
	listSlot    slot = "list"
	whenSlot    slot = "when"
	subjectSlot slot = "subject"
	theirSlot   slot = "parameter"
)

// newRequest takes the arguments from the user's words. m is nil if no pattern fits them.
func (r Router) newRequest(of kind, m *match, text string) request {
	if of == runOut {
		of = listAdd
	}
	q := request{kind: of, all: m.has("all")}
	said, numbered := definite(m.get("text")), ""
	if m.has("number") {
		numbered = strconv.Itoa(int(number(m.get("number"))))
	}
	switch of {
	case clock:
		q.place, q.day = m.get("place"), dayAsked(m, text, r.Now)
	case remind:
		q.readReminder(text, r.Now)
	case listAdd, listRemove, listShow, listClear, listDrop:
		if m == nil { // the list may be named although the action is a guess
			m = first(listShow, '~', text)
		}
		q.Action, q.Items, q.List = strings.TrimPrefix(string(of), "list_"), items(m.get("items")+m.get("groceries")), r.listMeant(m, of, text)
		// "The list" may be one in the last answer. An item is taken only from a list that has it, which settles that.
		if name := m.get("list"); name == "" || holds("no name", name) {
			q.unsure = of == listClear || of == listDrop || of == listRemove && q.Items != nil && len(r.Lists()) == 0
		} else if of == listAdd && holds("some list", text) {
			q.unsure = r.strange(q.List)
		}
		if meant := misheard(q.List, r.Lists()); meant != "" && !holds("new list", text) {
			q.List, q.unsure = meant, of != listShow
		}
	case allLists:
		q.Action = "lists"
	case remember:
		if q.Action, q.Document, q.Content = "append", api.MemoryDocument, said; m.has("direction") {
			q.Document, q.Content = api.UserDocument, m.get("direction")
		}
	case forget:
		q.Action, q.Document, q.Old, q.New = "replace", api.MemoryDocument, said, new("")
	case know:
		q.Action, q.Document = "read", "all"
	case recall:
		q.Query, q.Days = recollection(said, text)
	case search:
		q.Query = said
	case fetch:
		q.URL = said
	case startTask, followUp:
		q.readTask(m, text, numbered, r.Now)
	case allTasks, scheduled:
		q.ListAll = true
	case undo:
		if q.Action, q.WorkID = "undo", numbered; m.has("redo") {
			q.Action = "redo"
		}
	default:
		q.WorkID, q.about = numbered, cmp.Or(said, sortOf(m))
	}
	return q
}

// sortOf is "timer" or "alarm", which is what such a reminder says.
func sortOf(m *match) string {
	if sort := m.get("sort"); holds("timer", strings.TrimSuffix(sort, "s")) || holds("alarm", strings.TrimSuffix(sort, "s")) {
		return sort
	}
	return ""
}

func dayAsked(m *match, text string, now time.Time) time.Time {
	if !m.has("date") {
		return time.Time{}
	}
	if other := find("other day", text); other != nil {
		day, _ := readDay(other, now)
		return day
	}
	return now.AddDate(0, 0, int(length(find("delay", text).get("lengths"))/oneDay))
}

func (q *request) readReminder(text string, now time.Time) {
	timer, alarm := holds("timer", text), holds("alarm", text)
	when, rest := readMoment(text, now, timer || alarm || holds("bare reminder", text))
	q.when, q.Reminder = when, definite(bare(find("subject", rest).get("text")))
	voice := wordingFor(text, Scene{})
	switch {
	case q.Reminder != "":
	case timer:
		q.Reminder = voice.Timer
	case alarm:
		q.Reminder = voice.Alarm
	case when.delay > 0 && when.delay < oneDay: // whoever says "remind me in ten minutes" will know why
		q.Reminder = voice.Timer
	}
}

func (q *request) readTask(m *match, text, numbered string, now time.Time) {
	q.Objective, q.Agent = definite(m.get("text")), m.get("agent")
	if q.kind == followUp {
		q.FollowUp, q.Agent = cmp.Or(numbered, "last"), ""
	}
	if q.Objective == "" && first(q.kind, '=', text) == nil || holds("leaning", q.Objective) && m.start > 0 {
		q.Objective = text
	}
	if m.has("when") {
		when, _ := readMoment(m.get("when"), now, false)
		q.kind, q.when, q.arguments = remind, when, arguments{Reminder: q.Objective, Type: "task"}
	}
}

// recollection is the keywords of a question about the past, and how many days back it looks.
func recollection(subject, text string) (query string, days int) {
	past := find("past", text)
	for name, back := range map[string]int{"today": 1, "day": 1, "weekday": 7, "week": 14, "month": 62} {
		if past.has(name) {
			days = back
		}
	}
	query = strings.Join(strings.Fields(rewrite("slight", rewrite("past", subject))), " ")
	if query == "" {
		days = cmp.Or(days, 7)
	}
	return query, days
}

// lacks is the next argument to ask for.
func (q request) lacks() slot {
	switch {
	case q.kind == written && len(q.wanted) > 0:
		return theirSlot
	case q.kind.tool() == notesTool && q.kind != allLists && q.List == "":
		return listSlot
	case (q.kind == listAdd || q.kind == listRemove) && len(q.Items) == 0:
		return itemsSlot
	case q.subject() != nil && *q.subject() == "" && (q.kind != remind || q.when.known()):
		return subjectSlot
	case q.kind == remind && !q.when.known():
		return whenSlot
	}
	return noSlot
}

// subject is the argument that is free text, or nil.
func (q *request) subject() *string {
	switch q.kind {
	case remind:
		return &q.Reminder
	case remember:
		return &q.Content
	case forget:
		return &q.Old
	case search:
		return &q.Query
	case startTask, followUp:
		return &q.Objective
	}
	return nil
}

// grave requests start or stop work, delete something, are kept for good, or leave the machine.
func (q request) grave() bool {
	if q.kind == remember || q.kind == search || q.kind == fetch {
		return true
	}
	switch q.toCall().Tool {
	case spawnTool, cancelTool, manageTool:
		return true
	case remindTool:
		return q.Type == "task"
	case memoryTool, notesTool:
		return slices.Contains([]string{"replace", "remove", "clear", "drop"}, q.Action)
	}
	return false
}

func (q request) toCall() api.IntendedCall {
	if q.kind == written {
		return q.call
	}
	if q.when.known() {
		if q.Delay, q.Recurrence, q.Cron = q.when.delay.Seconds(), q.when.recurrence, q.when.cron; !q.when.at.IsZero() {
			q.At = q.when.at.Format(time.RFC3339)
		}
	}
	if q.kind != listAdd && q.kind != listRemove {
		q.Items = nil
	}
	return api.IntendedCall{Tool: q.kind.tool(), Arguments: encode(q.arguments)}
}
