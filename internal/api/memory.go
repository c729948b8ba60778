package api

// MemoryPath serves the documents and lists.
const MemoryPath = "/api/memory"

// MemoryChanged reaches every client when a document or list changes: Change, and TurnID if a turn did it.
const MemoryChanged Type = "memory.changed"

// Memory is everything that the user can review.
type Memory struct {
	Documents []Document `json:"documents"`
	Lists     []List     `json:"lists"`
	// Problem is why the lists cannot be read.
	Problem string `json:"problem,omitempty"`
}

// Values of Document.Name.
const (
	UserDocument      = "user"
	MemoryDocument    = "memory"
	AssistantDocument = "assistant"
)

// A Document is USER.md, MEMORY.md or ASSISTANT.md.
type Document struct {
	Name    string `json:"name"` // user, memory or assistant
	Path    string `json:"path"`
	Content string `json:"content"`
	// Entries are its bullets and paragraphs, without comments and headings.
	Entries []Entry `json:"entries"`
	// Used of Limit characters.
	Used    int    `json:"used"`
	Limit   int    `json:"limit"`
	Problem string `json:"problem,omitempty"`
}

// An Entry is one thing in a document.
type Entry struct {
	Text    string `json:"text"` // as written, with its bullet
	Line    int    `json:"line"`
	Heading string `json:"heading,omitempty"` // the one above it
	New     bool   `json:"new,omitempty"`     // since the last look
}

// A List is one of the named lists.
type List struct {
	Name  string   `json:"name"`
	Items []string `json:"items"`
	Limit int      `json:"limit"`
}

// A MemoryEdit changes a document, or a list if it names one.
type MemoryEdit struct {
	Document string `json:"document,omitempty"`
	List     string `json:"list,omitempty"`
	// Old is replaced with New. With no Old, New is added; with no New, Old is removed.
	Old string `json:"old,omitempty"`
	New string `json:"new,omitempty"`
	// Line picks among entries that read the same.
	Line int `json:"line,omitempty"`
}

// Values of MemoryChange.Author.
const (
	ByUser           = "you"
	ByVoice          = "voice"
	ByReconciliation = "reconciliation"
)

// A MemoryChange is one entry of the history. An edit that changed nothing gives one with no ID.
type MemoryChange struct {
	ID       int    `json:"id"`
	At       int64  `json:"at"`
	Document string `json:"document,omitempty"`
	List     string `json:"list,omitempty"`
	Author   string `json:"author"`
	// Words are the user's that led to it.
	Words string `json:"words,omitempty"`
	// Added and Removed are whole lines, and Diff the unified diff.
	Added   []string `json:"added,omitempty"`
	Removed []string `json:"removed,omitempty"`
	Diff    string   `json:"diff"`
	Undoes  int      `json:"undoes,omitempty"`
	Undone  bool     `json:"undone,omitempty"`
	New     bool     `json:"new,omitempty"` // since the last look
}

// A Tidying is a shorter form of a document, proposed and not yet written.
type Tidying struct {
	Document string `json:"document"`
	// Revision is that of the text that it was made from.
	Revision string `json:"revision"`
	Content  string `json:"content"`
	Diff     string `json:"diff"`
}

// A ListRequest changes a named list.
type ListRequest struct {
	Action string   `json:"action"` // add, remove, clear or drop
	List   string   `json:"list"`
	Items  []string `json:"items,omitempty"`
}

// A ListResult says what became of a ListRequest.
type ListResult struct {
	Status string `json:"status"` // ok, not_found, ambiguous or list_full
	List   string `json:"list,omitempty"`
	// Candidates are the lists that may have been meant, if none was found.
	Candidates []string `json:"candidates,omitempty"`
	Added      []string `json:"added,omitempty"`
	Duplicates []string `json:"duplicates,omitempty"`
	// NotAdded did not fit.
	NotAdded  []string    `json:"not_added,omitempty"`
	Removed   []string    `json:"removed,omitempty"`
	NotFound  []string    `json:"not_found,omitempty"`
	Ambiguous []Ambiguity `json:"ambiguous,omitempty"`
}

// An Ambiguity is a text that fits several items.
type Ambiguity struct {
	Text       string   `json:"text"`
	Candidates []string `json:"candidates"`
}

// An Erasure says where an erased text is left.
type Erasure struct {
	// Conversations hold it until they are deleted.
	Conversations []Conversation `json:"conversations"`
}
