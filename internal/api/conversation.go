package api

// Events by which a client manages its conversation. Each but ConversationEnd is answered with ConversationContext, or an Error.
const (
	// ConversationEnd says that the client is leaving for a new conversation, so this one's summary is due.
	ConversationEnd Type = "conversation.end"
	// ConversationClear makes the model forget the conversation so far, and saves nothing of it to memory.
	ConversationClear Type = "conversation.clear"
	// ConversationCompact folds the conversation so far into a summary.
	ConversationCompact Type = "conversation.compact"
	// ConversationInspect asks what the model knows of the conversation.
	ConversationInspect Type = "conversation.inspect"
)

// ConversationContext is what the model now knows: Context, and Reason (Cleared, Compacted, Inspected).
// Every client of the conversation is told of the first two, also when compaction was automatic.
const ConversationContext Type = "conversation.context"

// Reasons for a ConversationContext.
const (
	Cleared   = "cleared"
	Compacted = "compacted"
	Inspected = "inspected"
)

// A Context is the part of a conversation that a model is given.
type Context struct {
	// Summary stands for Folded earlier messages.
	Summary string `json:"summary,omitempty"`
	Folded  int    `json:"folded,omitempty"`
	// Messages are those after the summary, and are sent only when Inspected.
	Messages []Message `json:"messages,omitempty"`
	// Tokens is an estimate, of a Limit.
	Tokens int `json:"tokens"`
	Limit  int `json:"limit"`
}

// A Citation is a source that a tool really returned. An answer marks it as [Number].
type Citation struct {
	ID     string `json:"id"` // source_NUMBER
	Number int    `json:"number"`
	Title  string `json:"title"`
	// URL is http(s), or for a recollection qwenaudio:KIND/SOURCE.
	URL         string `json:"url"`
	Snippet     string `json:"snippet,omitempty"`
	Source      string `json:"source,omitempty"` // the site
	PublishedAt string `json:"published_at,omitempty"`
	// Text is the start of the page, if it was read.
	Text string `json:"text,omitempty"`
	Read bool   `json:"read,omitempty"`
}

// Values of Event.Origin and Message.Origin: why the assistant speaks.
const (
	FromModel        = "model"
	FromAnnouncement = "announcement" // a task's result
	FromPermission   = "permission"   // a question, or what came of its answer
)
