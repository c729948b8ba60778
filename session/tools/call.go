package tools

import (
	"context"
	"encoding/json"
	"time"

	"qwenaudio/internal/api"
)

// A Call is one request to run a tool.
type Call struct {
	Arguments json.RawMessage
	// Unprompted means that outside text may be behind the call: the model has read some since the user last spoke.
	// A tool that starts work or writes memory must then Confirm.
	Unprompted bool
	*Turn
}

// A Turn is what a tool may know of the turn that calls it.
type Turn struct {
	SessionID, TurnID string
	// Began is when the user began it; zero if the program did.
	Began time.Time
	// HandsFree means that no key marked the words as meant for us.
	HandsFree bool
	// Words returns exactly what the user said or typed. It waits a moment for a transcript that is late.
	Words func(ctx context.Context) string
	// Recent is the last few messages before the turn, oldest first.
	Recent []api.Message
	// Files are all that were attached in the conversation, oldest first. The model knows Files[0] as input_1.
	Files   []File
	Sources Sources
}

// A File is an attachment.
type File struct {
	Name, MIME string
	// Path is our copy, or an http(s) address. If it is empty, there is Data only for the turn's own files.
	Path string
	Data []byte
	// Current says that it came with this turn.
	Current bool
}

// NewCall is a call from outside any conversation.
func NewCall(arguments string) Call {
	return Call{Arguments: json.RawMessage(arguments), Turn: &Turn{Began: time.Now(), Words: func(context.Context) string { return "" }}}
}

// Arguments reads a call's arguments. Any that are missing or of the wrong type stay zero.
func Arguments[T any](call Call) (arguments T) {
	_ = json.Unmarshal(call.Arguments, &arguments)
	return arguments
}
