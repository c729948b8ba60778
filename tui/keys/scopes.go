package keys

import "slices"

// A Scope is a part of the screen with keys of its own.
type Scope string

// The scopes. The keys of InLists also work in every view but Talk.
const (
	Everywhere Scope = "everywhere"
	InTalk     Scope = "talk"
	InSources  Scope = "sources"
	InLists    Scope = "lists"
	InTasks    Scope = "tasks"
	InMemory   Scope = "memory"
	InHistory  Scope = "history"
	InSettings Scope = "settings"
	InApproval Scope = "approval"
	InQuestion Scope = "question"
)

// A Group is the bindings that one scope adds.
type Group struct {
	Scope    Scope
	Bindings Table
}

// A Map is every binding, in the order of the manual.
type Map []Group

// Defaults returns the map before any rebinding.
func Defaults() Map {
	return Map{
		{Everywhere, Table{
			// Not ctrl+space, which switches input methods on most desktops.
			{Talk, []string{"space", "ctrl+r"}},
			{Stop, []string{"esc"}},
			{Send, []string{"enter"}},
			{NextView, []string{"tab"}},
			{PreviousView, []string{"shift+tab"}},
			{Requests, []string{"ctrl+q", "f2"}},
			{Previous, []string{"up"}},
			{Next, []string{"down"}},
			{PageUp, []string{"pgup"}},
			{PageDown, []string{"pgdown"}},
			{Top, []string{"ctrl+home"}},
			{Bottom, []string{"ctrl+end"}},
			{Help, []string{"?", "f1"}},
			{Suspend, []string{"ctrl+z"}},
			{Quit, []string{"ctrl+c", "ctrl+d"}},
		}},
		{InTalk, Table{
			{Retry, []string{"ctrl+s", "f5"}},
			{Newline, []string{"ctrl+j", "shift+enter", "alt+enter"}},
			{Complete, []string{"tab"}},
			{Copy, []string{"ctrl+y"}},
			{Dictate, []string{"ctrl+o", "f3"}},
			{HandsFree, []string{"ctrl+t", "f4"}},
			{CancelNew, []string{"ctrl+x"}},
			{RunNow, []string{"ctrl+g"}},
			{ShowSources, []string{"ctrl+l"}},
		}},
		{InLists, Table{
			{RowUp, []string{"k"}},
			{RowDown, []string{"j"}},
			{FirstRow, []string{"g", "home"}},
			{LastRow, []string{"G", "end"}},
			{Left, []string{"left", "h"}},
			{Right, []string{"right", "l"}},
			{Filter, []string{"/"}},
		}},
		{InSources, Table{
			{OpenSource, []string{"o"}},
			{CopySource, []string{"c"}},
		}},
		{InTasks, Table{
			{NewTask, []string{"n"}},
			{NewSchedule, []string{"s"}},
			{PauseSchedule, []string{"p"}},
			{FollowUp, []string{"f"}},
			{CancelTask, []string{"x"}},
			{RetryTask, []string{"r"}},
			{ApproveTask, []string{"a"}},
			{UndoTask, []string{"u"}},
			{IsolateTask, []string{"w"}},
			{ApplyTask, []string{"m"}},
			{DiscardTask, []string{"d"}},
			{CopyResult, []string{"c"}},
			{CopyResume, []string{"o"}},
			{NextPart, []string{"]"}},
			{PreviousPart, []string{"["}},
		}},
		{InMemory, Table{
			{AddEntry, []string{"a"}},
			{EditEntry, []string{"e"}},
			{ForgetEntry, []string{"d"}},
			{EraseEntry, []string{"x"}},
			{UndoChange, []string{"u"}},
			{NewList, []string{"n"}},
			{OpenEditor, []string{"o"}},
			{Tidy, []string{"t"}},
			{Conversations, []string{"c"}},
		}},
		{InHistory, Table{
			{ExportConversation, []string{"e"}},
			{DeleteConversation, []string{"d"}},
		}},
		{InSettings, Table{
			{Unset, []string{"d"}},
			{Restart, []string{"r"}},
		}},
		{InApproval, Table{
			{AllowOnce, []string{"y"}},
			{AllowAlways, []string{"a"}},
			{AllowTask, []string{"t"}},
			{Reject, []string{"n"}},
		}},
		{InQuestion, Table{
			{Yes, []string{"y"}},
			{No, []string{"n"}},
		}},
	}
}

// Groups returns those whose keys work in scope, its own first.
func (m Map) Groups(scope Scope) Map {
	listed := scope == InSources || scope == InTasks || scope == InMemory || scope == InHistory || scope == InSettings
	var groups Map
	for _, group := range slices.Backward(m) {
		if group.Scope == scope || group.Scope == Everywhere || listed && group.Scope == InLists {
			groups = append(groups, group)
		}
	}
	return groups
}

// For returns the bindings that work in scope.
func (m Map) For(scope Scope) Table {
	var table Table
	for _, group := range m.Groups(scope) {
		table = append(table, group.Bindings...)
	}
	return table
}
