// Package remote lets `qwenaudio talk` drive the microphone of a running screen. Each screen has a socket of
// its own beside the gateway's, so that it makes no difference which gateway it uses, or on which machine.
//
// The screen sends its Standing, the caller may send one Order, and the screen sends a Report: a line of JSON each.
package remote

import (
	"strings"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/attach"
	"qwenaudio/internal/tmux"
)

// A Standing is what a caller chooses among screens by.
type Standing struct {
	Recording  bool      `json:"recording"`
	HoldsVoice bool      `json:"holdsVoice"`
	UsedAt     time.Time `json:"usedAt"`
	// Refusal says why this caller may not drive it.
	Refusal string `json:"refusal,omitempty"`
}

// A Verb is what to do with the microphone.
type Verb string

// The verbs.
const (
	Toggle Verb = "toggle"
	Start  Verb = "start"
	Stop   Verb = "stop"
	Cancel Verb = "cancel"
)

// An Order is one run of `qwenaudio talk`.
type Order struct {
	Verb Verb `json:"verb"`
	// TypeInto, if set, makes a new recording dictation for that pane.
	TypeInto *tmux.Place     `json:"typeInto,omitempty"`
	Attach   []attach.Source `json:"attach,omitempty"`
	Caller   Caller          `json:"caller"`
}

// A State is what came of an order.
type State string

// The states.
const (
	Listening State = "listening"
	Sent      State = "sent"
	// Writing is shown while dictated words are awaited, and is no answer to an order.
	Writing   State = "writing"
	Typed     State = "typed"
	Cancelled State = "cancelled"
	Failed    State = "failed"
	// Unchanged answers a held key's repeat, and an order to end a recording when there is none.
	Unchanged State = "unchanged"
)

// A Report tells the caller, and the user who cannot see the screen, what happened.
type Report struct {
	State    State    `json:"state"`
	Dictated bool     `json:"dictated,omitempty"`
	Text     string   `json:"text,omitempty"`
	Attached []string `json:"attached,omitempty"`
	Problem  string   `json:"problem,omitempty"`
}

// The messages that a Server sends to the screen.
type (
	// A Query asks for its Standing. It never blocks.
	Query chan<- Standing
	// A Call is an order whose caller waits. The screen passes it to Server.Report.
	Call struct {
		Order
		reply chan Report
	}
	// Untyped is dictated words that their pane did not take.
	Untyped string
)

// socketPrefix is followed by a screen's process id.
func socketPrefix(dirs config.Dirs) (string, error) {
	gateway, err := dirs.Socket()
	return strings.TrimSuffix(gateway, ".sock") + "-", err
}
