package keys

// An Action is something that a key does. Its value is its name in QWEN_AUDIO_KEYS.
type Action string

// The actions. None is the action of a key that has no binding.
const (
	None     Action = ""
	Talk     Action = "talk"
	Stop     Action = "stop"
	Send     Action = "send"
	Retry    Action = "retry"
	Newline  Action = "newline"
	Complete Action = "complete"
	Previous Action = "previous"
	Next     Action = "next"
	PageUp   Action = "page_up"
	PageDown Action = "page_down"
	Top      Action = "top"
	Bottom   Action = "bottom"
	Copy     Action = "copy"
	Yes      Action = "yes"
	No       Action = "no"
	Help     Action = "help"
	Suspend  Action = "suspend"
	Quit     Action = "quit"

	NextView     Action = "next_view"
	PreviousView Action = "previous_view"
	Requests     Action = "requests"
)

// The actions of the Talk view's draft, tasks and sources.
const (
	Dictate     Action = "dictate"
	HandsFree   Action = "handsfree"
	CancelNew   Action = "cancel_task"
	RunNow      Action = "run_now"
	ShowSources Action = "sources"
	OpenSource  Action = "source_open"
	CopySource  Action = "source_copy"
)

// The actions of every view that is a list.
const (
	RowUp    Action = "row_up"
	RowDown  Action = "row_down"
	FirstRow Action = "first_row"
	LastRow  Action = "last_row"
	Left     Action = "left"
	Right    Action = "right"
	Filter   Action = "filter"
)

// The actions of the Tasks view.
const (
	NewTask       Action = "task_new"
	NewSchedule   Action = "schedule_new"
	PauseSchedule Action = "schedule_pause"
	FollowUp      Action = "task_follow"
	CancelTask    Action = "task_cancel"
	RetryTask     Action = "task_retry"
	ApproveTask   Action = "task_approve"
	UndoTask      Action = "task_undo"
	IsolateTask   Action = "task_worktree"
	ApplyTask     Action = "task_apply"
	DiscardTask   Action = "task_discard"
	CopyResult    Action = "task_copy"
	CopyResume    Action = "task_resume"
	NextPart      Action = "task_next_part"
	PreviousPart  Action = "task_previous_part"
)

// The actions of the Memory view.
const (
	AddEntry      Action = "memory_add"
	EditEntry     Action = "memory_edit"
	ForgetEntry   Action = "memory_forget"
	EraseEntry    Action = "memory_erase"
	UndoChange    Action = "memory_undo"
	NewList       Action = "memory_list"
	OpenEditor    Action = "memory_editor"
	Tidy          Action = "memory_tidy"
	Conversations Action = "memory_conversations"
)

// The actions of the list of conversations.
const (
	ExportConversation Action = "conversation_export"
	DeleteConversation Action = "conversation_delete"
)

// The actions of the Settings view.
const (
	Unset   Action = "settings_unset"
	Restart Action = "settings_restart"
)

// The actions of the approval dialog.
const (
	AllowOnce   Action = "allow_once"
	AllowAlways Action = "allow_always"
	AllowTask   Action = "allow_task"
	Reject      Action = "reject"
)
