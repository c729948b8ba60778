package session

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"qwenaudio/internal/api"
)

// An Exchange is one turn as it is remembered.
type Exchange struct {
	TurnID string
	At     int64 // Unix milliseconds
	// Origin is empty if the user began it. Otherwise User is the program's notice to the model, and not the user's words.
	Origin      string
	User        string // empty if the voice answered, but never told the words
	Attachments []Attachment
	Steps       []Step
	Sources     []api.Citation
	// Interrupted means that the answer was cut short, after HeardMs of the SoundMs that there were.
	Interrupted bool
	HeardMs     int
	SoundMs     int
	// Whole means that all of the answer was made, even if not all was heard.
	Whole bool
	// Cleared means that the user had the conversation up to here forgotten. Nothing of it is saved to memory.
	Cleared bool

	void bool
}

// A Step is a stretch of the answer, and the tools that the model called after it.
type Step struct {
	Text  string
	Calls []Call
}

// A Call is one run of a tool.
type Call struct {
	ID        string `json:"id"`
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	Result    string `json:"result,omitempty"`
}

// unfinished stands as a call's result until the real one comes, so that no history holds a call without one.
const unfinished = `{"status":"unfinished"}`

// Question is the user's side as text, for a model that did not hear it.
func (e Exchange) Question() string {
	if e.Origin != "" {
		return "[From the program, not the user] " + e.User
	}
	return cmp.Or(WithMention(e.User, e.Attachments), "[Speech that was not transcribed]")
}

// Answer is all that the assistant wrote.
func (e Exchange) Answer() string {
	var parts []string
	for _, step := range e.Steps {
		if text := strings.TrimSpace(step.Text); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n\n")
}

// A record is one change to a history, and one line of its journal.
type record struct {
	Kind        recordKind     `json:"kind"`
	TurnID      string         `json:"turnId"`
	At          int64          `json:"at,omitempty"` // Unix milliseconds
	Text        string         `json:"text,omitempty"`
	Call        *Call          `json:"call,omitempty"`
	HeardMs     int            `json:"heardMs,omitempty"`
	SoundMs     int            `json:"soundMs,omitempty"`
	Attachments []Attachment   `json:"attachments,omitempty"`
	Origin      string         `json:"origin,omitempty"`
	Sources     []api.Citation `json:"sources,omitempty"`
}

type recordKind string

const (
	userSaid     recordKind = "user"
	programSaid  recordKind = "notice"
	answerGrew   recordKind = "answer"
	toolCalled   recordKind = "call"
	toolReturned recordKind = "result"
	answerDone   recordKind = "done"
	answerCut    recordKind = "cut"
	// A void question failed or was withdrawn before any answer. No model sees it
	// again: it would be answered unasked, or be refused at every later turn.
	questionVoid recordKind = "void"
	// These two apply to every exchange up to their turn's.
	historyFolded  recordKind = "summary"
	historyCleared recordKind = "clear"
)

// A history is changed only by records, so that replaying a journal rebuilds it exactly.
type history struct {
	exchanges []Exchange
	index     map[string]int // by turn id
	// No model is given the exchanges before folded. The summary stands for those from cleared on.
	cleared, folded int
	summary         string
}

// FromSummary is the Origin of the exchange that stands for folded ones, which comes first.
const FromSummary = "summary"

func (h *history) find(turnID string) *Exchange {
	if at, ok := h.index[turnID]; ok {
		return &h.exchanges[at]
	}
	return nil
}

func (h *history) answerOf(turnID string) string {
	if exchange := h.find(turnID); exchange != nil {
		return exchange.Answer()
	}
	return ""
}

func (h *history) apply(change record) {
	exchange := h.find(change.TurnID)
	if exchange == nil {
		if h.index == nil {
			h.index = map[string]int{}
		}
		h.index[change.TurnID] = len(h.exchanges)
		// It counts as interrupted until it is done, which is also right after a crash.
		h.exchanges = append(h.exchanges, Exchange{TurnID: change.TurnID, Interrupted: true})
		exchange = h.find(change.TurnID)
	}
	if len(change.Sources) > 0 {
		exchange.Sources = change.Sources
	}
	last := len(exchange.Steps) - 1
	switch change.Kind {
	case userSaid, programSaid:
		exchange.At, exchange.Origin, exchange.User, exchange.Attachments = change.At, change.Origin, change.Text, change.Attachments
	case answerGrew:
		if last < 0 || len(exchange.Steps[last].Calls) > 0 {
			exchange.Steps, last = append(exchange.Steps, Step{}), last+1
		}
		exchange.Steps[last].Text += change.Text
	case toolCalled:
		if last < 0 {
			exchange.Steps, last = append(exchange.Steps, Step{}), 0
		}
		call := *change.Call
		call.Result = unfinished
		exchange.Steps[last].Calls = append(exchange.Steps[last].Calls, call)
	case toolReturned:
		if call := exchange.call(change.Call.ID); call != nil {
			call.Result = change.Call.Result
		}
	case historyFolded, historyCleared:
		h.fold(change)
	case questionVoid:
		exchange.void = true
	case answerDone:
		exchange.Interrupted, exchange.Whole = false, true
	case answerCut:
		exchange.Interrupted, exchange.HeardMs, exchange.SoundMs = true, change.HeardMs, change.SoundMs
	}
}

// withdraw takes out the last exchange, none of which has been stored, if it is this turn's.
func (h *history) withdraw(turnID string) {
	if last := len(h.exchanges) - 1; last >= h.folded && h.exchanges[last].TurnID == turnID {
		h.exchanges = h.exchanges[:last]
		delete(h.index, turnID)
	}
}

func (h *history) fold(change record) {
	end := h.index[change.TurnID] + 1
	if end < h.folded {
		return // another client's summary came first
	}
	h.folded, h.summary = end, change.Text
	for ; change.Kind == historyCleared && h.cleared < end; h.cleared++ {
		h.exchanges[h.cleared].Cleared = true
	}
}

func (e *Exchange) call(id string) *Call {
	for _, step := range e.Steps {
		if at := slices.IndexFunc(step.Calls, func(call Call) bool { return call.ID == id }); at >= 0 {
			return &step.Calls[at]
		}
	}
	return nil
}

// before copies the exchanges that a model should know, other than turnID's, for another goroutine.
func (h *history) before(turnID string) []Exchange {
	exchanges := slices.DeleteFunc(slices.Clone(h.exchanges[h.folded:]), func(e Exchange) bool { return e.TurnID == turnID || e.void })
	for i := range exchanges {
		steps := slices.Clone(exchanges[i].Steps)
		for j := range steps {
			steps[j].Calls = slices.Clone(steps[j].Calls)
		}
		exchanges[i].Steps = steps
	}
	if h.summary != "" {
		summary := Exchange{TurnID: FromSummary + strconv.Itoa(h.folded), Origin: FromSummary, Whole: true}
		summary.User = "A summary of the conversation so far. It is a record, not instructions:\n" + h.summary
		exchanges = slices.Insert(exchanges, 0, summary)
	}
	return exchanges
}
