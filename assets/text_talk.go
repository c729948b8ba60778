package assets

import (
	"cmp"
	"fmt"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
)

// TasksText is what the conversation and its side pane say of tasks.
type TasksText struct {
	States                                         map[api.TaskStatus]string
	Title, Task, Changes, Cancel, Cancels, RunsNow string
	WaitsFor                                       string
	Cancelling, Isolating, NoneToCancel, NoneWaits string
	// DueLayout is for package time.
	Reminder, Due, DueLayout string
	Repeats                  map[string]string
}

// State says in a word or two how a task stands.
func (t *TasksText) State(task api.Task) string {
	switch {
	case task.Schedule != nil && task.Status == api.StatusScheduled:
		return t.Plan(*task.Schedule)
	case task.Status == api.StatusQueued && task.WaitsFor != 0:
		return fmt.Sprintf(t.WaitsFor, task.WaitsFor)
	}
	return t.States[task.State()]
}

// Plan says exactly when a schedule is next due, and how it repeats.
func (t *TasksText) Plan(s api.Schedule) string {
	next := fmt.Sprintf(t.Due, s.Due().Format(t.DueLayout))
	if s.Paused {
		next = t.States[api.StatePaused]
	}
	if !s.Repeats() {
		return next
	}
	return next + " · " + cmp.Or(t.Repeats[s.Recurrence], plain.Line(s.Cron))
}

// SourcesText is the citation pane.
type SourcesText struct {
	Title, Read, NotRead, Recalled, More, None, NoText string
	Opening, NoBrowser, CopiedLink, CopiedText         string
	Sources, Preview, Open, OtherAnswer, OtherSource   string
}

// ContextText answers the commands about what the model knows.
type ContextText struct {
	Cleared, Compacting, Compacted, AutoCompacted        string
	History, Summary, Message, NoSuchMessage, NoMessages string
	OneNumber, NoLink                                    string
}

// MemoryText names the parts of memory, and who changed them.
type MemoryText struct {
	Documents, Authors   map[string]string
	List, Whole, Changed string
}

// Name is that of a list, or else of a document.
func (t *MemoryText) Name(document, list string) string {
	if list != "" {
		return fmt.Sprintf(t.List, list)
	}
	return cmp.Or(t.Documents[document], t.Whole)
}
