// Package transcript keeps the conversation and draws the part of it that is in view.
package transcript

import (
	"slices"
	"strings"

	"qwenaudio/assets"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
)

// A Transcript is the conversation on screen. It makes all the text it is given harmless.
type Transcript struct {
	theme *theme.Theme
	text  *assets.TranscriptText
	all   *assets.Text

	entries  []*entry
	messages map[messageID]*entry
	// replied holds the turns that have an entry which belongs below their question.
	replied   map[string]bool
	acts      map[actID]*entry
	results   map[string]bool           // by task
	citations map[string][]api.Citation // by turn

	sourcesUnder bool
	citedInView  string

	look   *markdown
	drawn  []*entry // those that have a look, in the order that they got it
	height int
	// top is the first line in view while the user reads back, and nil while the view follows the end.
	top *position
}

type messageID struct {
	turn string
	role api.Role
}

// New returns an empty Transcript.
func New(t *theme.Theme, text *assets.Text) *Transcript {
	transcript := &Transcript{theme: t, text: &text.Transcript, all: text, look: &markdown{}}
	transcript.Clear()
	return transcript
}

// Begun reports that something has been said, which notes alone are not.
func (t *Transcript) Begun() bool { return len(t.messages) > 0 }

// Clear forgets everything.
func (t *Transcript) Clear() {
	t.entries, t.drawn, t.top, t.citedInView = nil, nil, nil, ""
	t.messages, t.replied, t.acts = map[messageID]*entry{}, map[string]bool{}, map[actID]*entry{}
	t.results, t.citations = map[string]bool{}, map[string][]api.Citation{}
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
	e := &entry{kind: answer, turn: turn}
	t.messages[messageID{turn, role}] = e
	if role != api.User {
		t.reply(e)
		return e
	}
	e.kind = said
	at := len(t.entries)
	if t.replied[turn] {
		if first := slices.IndexFunc(t.entries, func(other *entry) bool { return other.turn == turn }); first >= 0 {
			at = first
		}
	}
	t.entries = slices.Insert(t.entries, at, e)
	return e
}

func (t *Transcript) reply(e *entry) { t.entries, t.replied[e.turn] = append(t.entries, e), true }

// Attach shows the names of files with a turn's question.
func (t *Transcript) Attach(turn string, names []string) {
	if len(names) == 0 {
		return
	}
	e := t.message(turn, api.User)
	e.files, e.lines = nil, nil
	for _, name := range names {
		e.files = append(e.files, plain.Line(name))
	}
}

// Untranscribed keeps a question's place above its answer, with whatever draft it has, until its words come.
func (t *Transcript) Untranscribed(turn string) {
	e := t.message(turn, api.User)
	e.set(e.text, false)
}

// Discard withdraws the user's draft.
func (t *Transcript) Discard(turn string) {
	id := messageID{turn, api.User}
	if e, ok := t.messages[id]; ok && e.growing {
		t.remove(id)
	}
}

// Reopen takes away a turn that the user went on with, answer and all.
func (t *Transcript) Reopen(turn string) {
	t.remove(messageID{turn, api.User})
	t.remove(messageID{turn, api.Assistant})
}

func (t *Transcript) remove(id messageID) {
	if e, ok := t.messages[id]; ok {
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
		t.Attach(message.TurnID, message.Attachments)
		t.Cite(message.TurnID, message.Citations)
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

// Note adds a quiet remark.
func (t *Transcript) Note(text string) { t.remark(note, text) }

// Withdraw takes back a note that is no longer true.
func (t *Transcript) Withdraw(text string) {
	t.entries = slices.DeleteFunc(t.entries, func(e *entry) bool { return e.kind == note && e.text == text })
}

// Warn adds something that is amiss, but stops nothing.
func (t *Transcript) Warn(text string) { t.remark(warning, text) }

// Fail says why a turn failed. If a Problem has said so already, the line moves here.
func (t *Transcript) Fail(turn, cause string) {
	cause = strings.TrimSpace(plain.Text(cause))
	t.entries = slices.DeleteFunc(t.entries, func(e *entry) bool {
		return e.kind == problem && e.turn == "" && strings.HasSuffix(e.text, cause)
	})
	if !t.endsWith(cause) {
		t.reply(&entry{kind: problem, turn: turn, text: cause})
	}
}

// Problem adds a failure. Like a note, it is not repeated while it is the last entry.
func (t *Transcript) Problem(text string) { t.remark(problem, text) }

func (t *Transcript) remark(k kind, text string) {
	text = strings.TrimSpace(plain.Text(text))
	if !t.endsWith(text) {
		t.entries = append(t.entries, &entry{kind: k, text: text})
	}
}

func (t *Transcript) endsWith(text string) bool {
	return len(t.entries) > 0 && t.entries[len(t.entries)-1].text == text
}

// LastAnswer returns the Markdown of the newest answer or task's result, or "". A result outranks its announcement.
func (t *Transcript) LastAnswer() string {
	for i, e := range slices.Backward(t.entries) {
		announces := e.kind == answer && i > 0 && t.entries[i-1].kind == result && t.entries[i-1].text != "" && t.question(e.turn) == ""
		if (e.kind == answer || e.kind == result) && e.text != "" && !announces {
			return e.text
		}
	}
	return ""
}
