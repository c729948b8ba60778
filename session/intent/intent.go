// Package intent is the local voice's first stage. It decides in milliseconds what
// kind of request some words are, so that a slow language model is asked only for what needs one.
package intent

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/memory"
	"qwenaudio/session/tools"
)

// A Scene is what a decision may know of the user's world. Deciding changes none of it.
type Scene struct {
	// Now is in the user's zone.
	Now       time.Time
	Documents memory.Documents
	// Lists are their names, the last changed first.
	Lists func() []string
	// Items are those on a list.
	Items func(list string) []string
	// Tasks are the reminders, and the tasks of this project or conversation, that have not ended, the newest first.
	Tasks func() []api.Task
	// Approval says that a request waits for this user's yes or no.
	Approval bool
}

// A Router decides one turn.
type Router struct {
	Scene
	Tools tools.Set
	// Last are the calls of the turn before, if that was the user's.
	Last []Deed
	// Model waits for the embedding model. Without one, only words that name an action outright are understood.
	Model func(context.Context) *Model
	// Capable says that the language model can choose among tools.
	Capable bool
	// Choose has the language model write a call of one of these tools. If it may decline and does, the call has no Tool.
	Choose func(ctx context.Context, offered tools.Set, mayDecline bool) (api.IntendedCall, error)
}

// A Plan is what to do about a turn. The zero Plan leaves it to the language model.
type Plan struct {
	// Calls are to be made now, unless there is a Question first.
	Calls []api.IntendedCall
	// Question is put to the user, and goes to the next Decide.
	Question *Question
	// Say is the whole answer, if there is nothing to call.
	Say string
	// Again asks for the last answer once more.
	Again bool
	// Rest is the part of the request that the calls leave to the language model.
	Rest string
	// Unaided means that the embedding model was needed, and there is none.
	Unaided bool
	// Everything means that nothing could be told, so the language model needs every tool.
	Everything bool

	requests []request // one for each call
	voice    wording
}

// DryRun is the plan as it is published.
func (p Plan) DryRun() api.DryRun {
	if p.Question != nil {
		return api.DryRun{Calls: p.Calls, Asks: p.Question.Asks}
	}
	return api.DryRun{Calls: p.Calls}
}

// A kind is a sort of request, named as in assets/intents.
type kind string

const (
	freshFacts kind = "fresh" // a plain question that a search would answer better
	stop       kind = "stop"
	again      kind = "again"
	clock      kind = "time"
	remind     kind = "reminder"
	scheduled  kind = "scheduled"
	unschedule kind = "unschedule"
	listAdd    kind = "list_add"
	runOut     kind = "run_out"
	listRemove kind = "list_remove"
	listShow   kind = "list_show"
	listClear  kind = "list_clear"
	listDrop   kind = "list_drop"
	allLists   kind = "lists"
	remember   kind = "remember"
	forget     kind = "forget"
	know       kind = "know"
	recall     kind = "recall"
	search     kind = "search"
	fetch      kind = "fetch"
	startTask  kind = "task"
	followUp   kind = "follow_up"
	status     kind = "status"
	allTasks   kind = "tasks"
	cancel     kind = "cancel"
	undo       kind = "undo"
	// written is a call that came whole: from the language model, or from an answer to a request for approval.
	written kind = "written"
)

// The tools that the kinds call.
const (
	clockTool   = "get_current_time"
	remindTool  = "schedule_reminder"
	notesTool   = "notes"
	memoryTool  = "memory"
	recallTool  = "recall"
	searchTool  = "web_search"
	fetchTool   = "fetch_url"
	spawnTool   = "spawn_thinking"
	statusTool  = "get_agent_task_status"
	cancelTool  = "cancel_agent_task"
	manageTool  = "manage_agent_task"
	consentTool = "respond_agent_permission"
)

func (k kind) tool() string {
	switch k {
	case clock:
		return clockTool
	case remind:
		return remindTool
	case listAdd, runOut, listRemove, listShow, listClear, listDrop, allLists:
		return notesTool
	case remember, forget, know:
		return memoryTool
	case recall:
		return recallTool
	case search, freshFacts:
		return searchTool
	case fetch:
		return fetchTool
	case startTask, followUp:
		return spawnTool
	case status, allTasks, scheduled:
		return statusTool
	case cancel, unschedule:
		return cancelTool
	case undo:
		return manageTool
	}
	return ""
}

// changes reports a kind that does more than answer from what is on the machine.
func (k kind) changes() bool {
	return !slices.Contains([]kind{stop, again, clock, scheduled, listShow, allLists, know, recall, status, allTasks, written}, k)
}

// topic is the same for kinds that are about the same thing, and empty for those that are no action.
func (k kind) topic() string {
	switch k {
	case freshFacts:
		return ""
	case stop, again:
		return string(k)
	case scheduled, unschedule:
		return remindTool
	case status, allTasks, cancel, undo:
		return spawnTool
	}
	return k.tool()
}

// arguments are those of all the built-in tools.
type arguments struct {
	Action     string       `json:"action,omitempty"`
	List       string       `json:"list,omitempty"`
	Items      []string     `json:"items,omitempty"`
	Document   string       `json:"document,omitempty"`
	Content    string       `json:"content,omitempty"`
	Old        string       `json:"old_text,omitempty"`
	New        *string      `json:"new_text,omitempty"`
	Reminder   string       `json:"reminder,omitempty"`
	Delay      float64      `json:"delay_seconds,omitempty"`
	At         string       `json:"execute_at,omitempty"`
	Type       string       `json:"type,omitempty"`
	Recurrence string       `json:"recurrence,omitempty"`
	Cron       string       `json:"cron,omitempty"`
	Query      string       `json:"query,omitempty"`
	Days       int          `json:"days,omitempty"`
	URL        string       `json:"url,omitempty"`
	Objective  string       `json:"objective,omitempty"`
	Agent      string       `json:"agent,omitempty"`
	FollowUp   string       `json:"follow_up,omitempty"`
	WorkID     string       `json:"work_id,omitempty"`
	ListAll    bool         `json:"list_all,omitempty"`
	Decision   api.Decision `json:"decision,omitempty"`
}

func encode(value any) json.RawMessage {
	encoded, _ := json.Marshal(value) // plain data
	return encoded
}

// decode leaves zero whatever is missing or of another type.
func decode[T any](encoded []byte) (value T) {
	_ = json.Unmarshal(encoded, &value)
	return value
}
