package api

// Routes of what is stored of the past.
const (
	ConversationsPath = "/api/conversations"
	RecallPath        = "/api/recall"
)

// A Conversation describes a stored one. Times are Unix milliseconds.
type Conversation struct {
	ID        string `json:"id"`
	Title     string `json:"title"` // its first words
	Directory string `json:"directory"`
	Turns     int    `json:"turns"`
	CreatedAt int64  `json:"createdAt"`
	UpdatedAt int64  `json:"updatedAt"`
}

// A Recollection is a passage that matches a search of the past.
type Recollection struct {
	Kind string `json:"kind"` // conversation, note or task
	// Source is the conversation's id, the note's path or the task's number, and Place the turn's id or the line.
	Source string `json:"source"`
	Place  string `json:"place,omitempty"`
	Title  string `json:"title"`
	At     int64  `json:"at"`
	Text   string `json:"text"`
}
