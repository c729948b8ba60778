// Package transcript keeps the conversation and draws the part of it that is in view.
package transcript

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"qwenaudio/assets"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
)

// A Transcript is the conversation on screen. It makes all the text it is given harmless.
type Transcript struct {
	theme *theme.Theme
	text  *assets.TranscriptText

	entries  []*entry
	messages map[messageID]*entry

	look   *markdown
	height int
	// top is the first line in view while the user reads back, and nil while the view follows the end.
	top *position
}

type messageID struct {
	turn string
	role api.Role
}

// New returns an empty Transcript.
func New(t *theme.Theme, text *assets.TranscriptText) *Transcript {
	return &Transcript{theme: t, text: text, messages: map[messageID]*entry{}, look: &markdown{}}
}

// Begun reports that something has been said, which notes alone are not.
func (t *Transcript) Begun() bool { return len(t.messages) > 0 }

// Clear forgets everything.
func (t *Transcript) Clear() {
	t.entries, t.top = nil, nil
	clear(t.messages)
}

// Draft shows a message in progress: content replaces its text, or adds to it.
func (t *Transcript) Draft(turn string, role api.Role, content string, replace bool) {
	e := t.message(turn, role)
	if content = plain.Text(content); !replace {
		content = e.text + content
	}
	e.set(content, true)
}

// Final shows a whole message in place of its draft.
func (t *Transcript) Final(turn string, role api.Role, content string) {
	e := t.message(turn, role)
	if content = plain.Text(content); e.growing || e.text != content {
		e.set(content, false)
	}
}

// message finds or adds a turn's message. Words that are recognised late still go above their answer.
func (t *Transcript) message(turn string, role api.Role) *entry {
	if e, ok := t.messages[messageID{turn, role}]; ok {
		return e
	}
	e, at := &entry{kind: answer, turn: turn}, len(t.entries)
	if role == api.User {
		e.kind = said
		for at > 0 && t.entries[at-1].turn == turn {
			at--
		}
	}
	t.messages[messageID{turn, role}] = e
	t.entries = slices.Insert(t.entries, at, e)
	return e
}

// Discard withdraws the user's draft.
func (t *Transcript) Discard(turn string) {
	id := messageID{turn, api.User}
	if e, ok := t.messages[id]; ok && e.growing {
		delete(t.messages, id)
		t.entries = slices.DeleteFunc(t.entries, func(other *entry) bool { return other == e })
	}
}

// Interrupt marks a turn's answer as cut short.
func (t *Transcript) Interrupt(turn string) {
	if e, ok := t.messages[messageID{turn, api.Assistant}]; ok {
		e.interrupted = true
		e.set(e.text, false)
	}
}

// Settle ends a turn, whatever became of its drafts.
func (t *Transcript) Settle(turn string) {
	for _, role := range []api.Role{api.User, api.Assistant} {
		if e, ok := t.messages[messageID{turn, role}]; ok && e.growing {
			e.set(e.text, false)
		}
	}
}

// SettleAll ends every turn but one.
func (t *Transcript) SettleAll(except string) {
	for id := range t.messages {
		if id.turn != except {
			t.Settle(id.turn)
		}
	}
}

// Merge adds the messages of history that are not on screen, each before the next one that is.
// Those after the last one on screen go to the end, but above any turn that is waiting.
func (t *Transcript) Merge(history []api.Message, waiting func(turn string) bool) {
	shown := t.entries
	t.entries = nil
	before := map[*entry][]*entry{}
	for _, message := range history {
		if e, ok := t.messages[messageID{message.TurnID, message.Role}]; ok {
			before[e], t.entries = append(before[e], t.entries...), nil
		}
		t.Final(message.TurnID, message.Role, message.Content)
		if message.Interrupted {
			t.Interrupt(message.TurnID)
		}
	}
	rest := t.entries
	t.entries = nil
	for _, e := range shown {
		if waiting(e.turn) && len(before) == 0 {
			t.entries, rest = append(t.entries, rest...), nil
		}
		t.entries = append(append(t.entries, before[e]...), e)
		delete(before, e)
	}
	t.entries = append(t.entries, rest...)
}

// Tool adds a line for a finished tool call.
func (t *Transcript) Tool(turn string, call api.ToolCall) {
	took := time.Duration(call.DurationMs) * time.Millisecond
	e := &entry{kind: tool, turn: turn, text: fmt.Sprintf("%s · %v", plain.Line(call.Name), max(took, time.Millisecond))}
	if call.Failed {
		e.kind, e.text = failedTool, e.text+" · "+t.text.ToolFailed
	}
	t.entries = append(t.entries, e)
}

// Note adds a quiet remark.
func (t *Transcript) Note(text string) { t.remark(note, text) }

// Problem adds a failure. Like a note, it is not repeated while it is the last entry.
func (t *Transcript) Problem(text string) { t.remark(problem, text) }

func (t *Transcript) remark(k kind, text string) {
	text = strings.TrimSpace(plain.Text(text))
	if len(t.entries) == 0 || t.entries[len(t.entries)-1].text != text {
		t.entries = append(t.entries, &entry{kind: k, text: text})
	}
}

// LastAnswer returns the Markdown of the newest answer, or "".
func (t *Transcript) LastAnswer() string {
	for _, e := range slices.Backward(t.entries) {
		if e.kind == answer && e.text != "" {
			return e.text
		}
	}
	return ""
}
