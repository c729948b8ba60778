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

// A Transcript is a whole stored conversation.
type Transcript struct {
	ID        string    `json:"id"`
	Title     string    `json:"title"`
	Directory string    `json:"directory"`
	CreatedAt int64     `json:"createdAt"`
	Messages  []Message `json:"messages"`
}

// Values of Recollection.Kind.
const (
	InConversation = "conversation"
	InNote         = "note"
	InTask         = "task"
)

// A Search asks for passages of the past. Each field may be empty.
type Search struct {
	Words string
	Kind  string
	// From and To are the first and the last day, as YYYY-MM-DD.
	From, To string
	Limit    int
}

// Recollections answer a Search, best match first.
type Recollections struct {
	Results []Recollection `json:"results"`
	// Warnings say what could not be searched.
	Warnings []string `json:"warnings,omitempty"`
}

// A Recollection is a passage that matches a search of the past.
type Recollection struct {
	Kind string `json:"kind"` // conversation, note or task
	// Source is the conversation's id, the note's file name or the task's number, and Place the turn's id or the line.
	Source string `json:"source"`
	Place  string `json:"place,omitempty"`
	Title  string `json:"title"`
	At     int64  `json:"at"`
	Text   string `json:"text"`
}
