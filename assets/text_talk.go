package assets

import (
	"cmp"
	"fmt"

	"qwenaudio/internal/api"
)

// TasksText is what the conversation and its side pane say of tasks.
type TasksText struct {
	Statuses                                       map[api.TaskStatus]string
	Title, Task, Changes, Cancel, Cancels, RunsNow string
	WaitsFor, NeedsYou, Stalled, Interrupted       string
	Cancelling, Isolating, NoneToCancel, NoneWaits string
}

// State says in a word or two how a task stands.
func (t *TasksText) State(task api.Task) string {
	switch {
	case task.Interrupted:
		return t.Interrupted
	case !task.Status.Active():
	case task.Authorization != nil:
		return t.NeedsYou
	case task.Stalled:
		return t.Stalled
	case task.WaitsFor != 0:
		return fmt.Sprintf(t.WaitsFor, task.WaitsFor)
	}
	return t.Statuses[task.Status]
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
