package api

// PermissionsPath lists the pending requests. A POST of a Verdict to PermissionsPath/ID settles one.
const PermissionsPath = "/api/permissions"

// Events about requests for approval, which reach every client: Permission, and Task if it is a task's.
const (
	// PermissionRequested is also sent after each Connect, for every request that is pending.
	PermissionRequested Type = "task.permission.requested"
	PermissionResolved  Type = "task.permission.resolved"
)

// A Decision answers a request.
type Decision string

// The user's decisions.
const (
	Once Decision = "once"
	// Always is the agent's own lasting approval of such requests.
	Always Decision = "always"
	// WholeTask allows this and all else that the task asks.
	WholeTask Decision = "task"
	Reject    Decision = "reject"
)

// Values of Authorization.Status.
const (
	Pending  = "pending"
	Approved = "approved"
	Denied   = "denied"
	// Withdrawn requests lost their point, or their time ran out, before any decision.
	Withdrawn = "cancelled"
)

// An Authorization is a request for the user's approval, from an agent or for one of the voice's tools.
type Authorization struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	// WorkID and TaskNumber are set for an agent's request, SessionID and TurnID for the voice's.
	WorkID     string `json:"workId,omitempty"`
	TaskNumber int    `json:"taskNumber,omitempty"`
	SessionID  string `json:"sessionId,omitempty"`
	TurnID     string `json:"turnId,omitempty"`
	// Asker is the agent's or the tool's name, and Project where it works.
	Asker   string `json:"asker,omitempty"`
	Project string `json:"project,omitempty"`
	// Category is run, write, read, search, tool or other.
	Category string `json:"category"`
	// Subject is a few words to say aloud: the command, the file's name, or the tool's.
	Subject string `json:"subject,omitempty"`
	// Summary is the whole of it: the command, the path and its diff, or the arguments.
	Summary string `json:"summary"`
	// Choices are the decisions that can be made. Once and Reject always can.
	Choices   []Decision `json:"choices"`
	Decision  Decision   `json:"decision,omitempty"`
	CreatedAt int64      `json:"createdAt"`
	// FirstSince is when the last request ahead of it was settled, if it had to wait its turn.
	FirstSince int64 `json:"-"`
}

// A Verdict is the body that settles a request.
type Verdict struct {
	Decision Decision `json:"decision"`
}
