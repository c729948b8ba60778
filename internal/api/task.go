package api

// TasksPath lists and adds tasks. Below it, a task is named by its id or its number.
const TasksPath = "/api/tasks"

// Events about tasks, which reach every client. Each carries the Task as it now is.
const (
	TaskAccepted   Type = "task.accepted"
	TaskRunning    Type = "task.running"
	TaskProgress   Type = "task.progress"
	TaskCancelling Type = "task.cancelling"
	TaskCompleted  Type = "task.completed"
	TaskFailed     Type = "task.failed"
	TaskCancelled  Type = "task.cancelled"
	// TaskDelivered says that its result was heard or opened.
	TaskDelivered Type = "task.notification.delivered"
	// TaskUpdated is any other change, such as an undo.
	TaskUpdated Type = "task.updated"
	// TaskSnapshot opens the stream of one task's events, at TasksPath/ID/events.
	TaskSnapshot Type = "task.snapshot"
)

// A TaskStatus is where a task stands.
type TaskStatus string

// The Node edition's statuses.
const (
	StatusScheduled  TaskStatus = "scheduled"
	StatusQueued     TaskStatus = "queued"
	StatusRunning    TaskStatus = "running"
	StatusCancelling TaskStatus = "cancelling"
	StatusCompleted  TaskStatus = "completed"
	StatusFailed     TaskStatus = "failed"
	StatusCancelled  TaskStatus = "cancelled"
)

// Active reports whether the task is waiting its turn or at work.
func (s TaskStatus) Active() bool {
	return s == StatusQueued || s == StatusRunning || s == StatusCancelling
}

// Ended reports whether the task is over, for better or worse.
func (s TaskStatus) Ended() bool {
	return s == StatusCompleted || s == StatusFailed || s == StatusCancelled
}

// States that say more than a status does. They are shown, and never stored or sent.
const (
	StateAsking      TaskStatus = "asking"
	StateStalled     TaskStatus = "stalled"
	StateInterrupted TaskStatus = "interrupted"
	StatePaused      TaskStatus = "paused"
	StateMissed      TaskStatus = "missed"
)

// State is the task's status, or a state that says more.
func (t *Task) State() TaskStatus {
	switch {
	case t.Status == StatusRunning && t.Authorization != nil:
		return StateAsking
	case t.Status == StatusRunning && t.Stalled:
		return StateStalled
	case t.Interrupted:
		return StateInterrupted
	case t.Status == StatusScheduled && t.Schedule != nil && t.Schedule.Paused:
		return StatePaused
	case t.Schedule != nil && t.Schedule.Missed:
		return StateMissed
	}
	return t.Status
}

// Values of Task.NotificationStatus.
const (
	NotificationNone      = "none"
	NotificationPending   = "pending" // unread
	NotificationDelivered = "delivered"
)

// A Task is one request to an agent. Times are Unix milliseconds.
type Task struct {
	ID        string     `json:"id"`
	WorkID    string     `json:"workId"` // the same
	Number    int        `json:"number"` // what people call it
	Kind      string     `json:"kind"`
	Status    TaskStatus `json:"status"`
	WorkState string     `json:"workState"`
	// ParentID is the task that this one follows up, in the same agent session.
	ParentID  string `json:"parentWorkId,omitempty"`
	Objective string `json:"objective"`
	// Words are what the user said or typed.
	Words     string `json:"words,omitempty"`
	SessionID string `json:"sessionId"`
	TurnID    string `json:"turnId,omitempty"`

	Agent string `json:"agent,omitempty"` // a backend's id or a profile's name
	Mode  string `json:"permissionMode,omitempty"`
	// Project is the git project or other directory that it works on.
	Project string `json:"project,omitempty"`
	// WaitsFor is the number of the task just ahead of it in its project or thread, while it is queued behind one.
	WaitsFor int `json:"waitsFor,omitempty"`
	// Worktree is its own copy of the project, until that is applied or discarded.
	Worktree string `json:"worktree,omitempty"`
	ReadOnly bool   `json:"readOnly,omitempty"`
	// Changes is nil outside git, and until it has ended.
	Changes *Changes `json:"changes,omitempty"`
	// Schedule is when a scheduled entry is due.
	Schedule *Schedule `json:"schedule,omitempty"`

	CreatedAt   int64 `json:"createdAt"`
	StartedAt   int64 `json:"startedAt,omitempty"`
	CompletedAt int64 `json:"completedAt,omitempty"`
	ElapsedMs   int64 `json:"elapsedMs"`
	// ActiveAt is when the agent last did anything, and Doing what that was.
	ActiveAt int64  `json:"lastActivityAt,omitempty"`
	Doing    string `json:"lastActivity,omitempty"`
	Stalled  bool   `json:"stalled,omitempty"`
	// Activity is Doing as the Node edition's clients read it, while the task is active.
	Activity []Activity `json:"activity,omitempty"`

	// Result is the agent's answer in Markdown; if it was Interrupted, as far as it came.
	Result string `json:"result,omitempty"`
	Error  string `json:"error,omitempty"`
	// Note is something else that the user should know, such as why it cannot be undone.
	Note string `json:"note,omitempty"`
	// Interrupted marks a failure by the gateway's end. A follow-up continues it.
	Interrupted bool `json:"interrupted,omitempty"`
	// Authorization is its oldest request that waits for the user.
	Authorization      *Authorization `json:"authorization"`
	NotificationStatus string         `json:"notificationStatus"`
}

// An Activity is one entry of the Node edition's list. Its clients show the label only of the kind "tool".
type Activity struct {
	Kind  string `json:"kind"`
	Label string `json:"label"`
}

// Unread reports a result that was neither heard nor opened.
func (t Task) Unread() bool { return t.NotificationStatus == NotificationPending }

// Undone reports changes that were reverted or discarded.
func (t Task) Undone() bool { return t.Changes != nil && t.Changes.Undone }

// A TaskList is the answer on TasksPath.
type TaskList struct {
	Tasks []Task `json:"tasks"`
	// Warning says what is wrong with the tasks' file.
	Warning string `json:"warning,omitempty"`
}

// TimelinePath lists the results that are to be shown, oldest first.
const TimelinePath = "/api/timeline"

// A TimelineItem is one of them.
type TimelineItem struct {
	ID        string `json:"id"`
	TaskID    string `json:"taskId"`
	TurnID    string `json:"turnId"`
	CreatedAt int64  `json:"createdAt"`
	Title     string `json:"title"`
	Format    string `json:"format"`
	Content   string `json:"content"`
}

// Changes sum up what a task did to its project's files.
type Changes struct {
	Files   int  `json:"files"`
	Added   int  `json:"added"`
	Removed int  `json:"removed"`
	Undone  bool `json:"undone,omitempty"`
}

// A TaskDetail is all that is known of a task's work.
type TaskDetail struct {
	Task  Task       `json:"task"`
	Plan  []PlanStep `json:"plan,omitempty"`
	Steps []WorkStep `json:"steps,omitempty"`
	// Diff is the unified diff of the project, once the task has ended.
	Diff string `json:"diff,omitempty"`
	// Resume is the shell command that opens its session in the agent's own CLI.
	Resume string `json:"resume,omitempty"`
}

// A PlanStep is one entry of the agent's plan.
type PlanStep struct {
	Text   string `json:"text"`
	Status string `json:"status"` // pending, in_progress or completed
}

// A WorkStep is a stretch of the agent's text, or one of its tool calls.
type WorkStep struct {
	// Kind is "text", or the call's kind in ACP: read, edit, execute and so on.
	Kind   string `json:"kind"`
	Title  string `json:"title,omitempty"`
	Status string `json:"status,omitempty"` // pending, in_progress, completed or failed
	Output string `json:"output,omitempty"` // the text, or the call's output
	Diff   string `json:"diff,omitempty"`   // unified
}

// A NewTask is the body of a POST to TasksPath.
type NewTask struct {
	Objective string `json:"objective"`
	// Follows names the task whose thread it continues.
	Follows string `json:"follows,omitempty"`
	Agent   string `json:"agent,omitempty"`
	// Project is a path, or the name of a project used before.
	Project  string `json:"project,omitempty"`
	Worktree bool   `json:"worktree,omitempty"`
	// ReadOnly tasks wait for no other.
	ReadOnly bool `json:"readOnly,omitempty"`
}

// A TaskAction is the last element of a POST to TasksPath/ID/ACTION, which answers with the task.
type TaskAction string

// What can be done to a task, other than cancelling it, which is a DELETE.
const (
	RetryTask   TaskAction = "retry" // answers with the new task
	UndoTask    TaskAction = "undo"
	RedoTask    TaskAction = "redo" // takes back an undo or a discard
	ReadTask    TaskAction = "read"
	IsolateTask TaskAction = "worktree" // runs a waiting task now, in its own worktree
	ApplyTask   TaskAction = "apply"
	DiscardTask TaskAction = "discard"
)

// AgentsPath lists the agents that a task can be given to.
const AgentsPath = "/api/agents"

// An Agent is a backend or a profile.
type Agent struct {
	Name    string `json:"name"`
	Label   string `json:"label"`
	Mode    string `json:"permissionMode"` // native, ask, ask-commands or full
	Default bool   `json:"default,omitempty"`
	Ready   bool   `json:"ready"`
	Problem string `json:"problem,omitempty"` // why not, with the remedy
}
