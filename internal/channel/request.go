package channel

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
)

// maxShownBytes is the most of a command or diff that is shown. A part could pass for all of it, so a longer one cannot be allowed here.
const maxShownBytes = 3 * partBytes

// A question is a request that was put to a room.
type question struct {
	request, room string
	// code is random, so a reply that has it was written after the question, whenever it arrives.
	code    string
	choices []api.Decision
	// lastPart is the id of the message that lists the replies. Its echo gives ref and shownAt.
	lastPart string
	ref      string
	shownAt  time.Time
}

type reply struct {
	decision api.Decision
	code     string // may be empty
}

type verdict struct {
	request  string
	decision api.Decision
}

// parseReply takes one word of a closed list, a number if there is one, and nothing else.
func parseReply(text string) (reply, bool) {
	text = strings.TrimRight(strings.ToLower(width.Fold.String(strings.TrimSpace(text))), ".!。")
	word := strings.TrimRight(text, "0123456789")
	r := reply{code: text[len(word):]}
	switch strings.TrimSpace(word) {
	case "yes", "y", "allow", "approve", "同意", "允许":
		r.decision = api.Once
	case "always", "总是":
		r.decision = api.Always
	case "all", "全部":
		r.decision = api.WholeTask
	case "no", "n", "deny", "reject", "拒绝":
		r.decision = api.Reject
	}
	return r, r.decision != ""
}

// putQuestion needs b.mu.
func (b *Bridge) putQuestion(room string, item Item) error {
	if slices.ContainsFunc(b.questions, func(q *question) bool { return q.request == item.Request.ID }) {
		return nil
	}
	q := &question{request: item.Request.ID, room: room, choices: item.Request.Choices}
	for q.code == "" || slices.Contains(b.state.Codes, q.code) || slices.ContainsFunc(b.questions, func(open *question) bool { return open.code == q.code }) {
		q.code = strconv.Itoa(1000 + rand.IntN(9000))
	}
	// The bar marks what the asker wrote, which could otherwise pass for our own lines.
	shown := "│ " + strings.ReplaceAll(strings.TrimRight(item.Body, "\n"), "\n", "\n│ ")
	if len(item.Body) > maxShownBytes {
		shown, q.choices = b.words.TooLong, []api.Decision{api.Reject}
	}
	lines := []string{item.Title, shown, b.words.Reply}
	for _, choice := range q.choices {
		lines = append(lines, fmt.Sprintf(b.words.Choices[choice], q.code))
	}
	text := plain.Text(strings.Join(lines, "\n"))
	err := b.change(func(s *state) {
		s.Codes = keepLast(s.Codes, q.code)
		q.lastPart = partID(s.post(outgoing{Room: room, Text: text, Request: q.request}), len(split(text))-1)
	})
	if err == nil {
		b.questions = append(b.questions, q)
	}
	return err
}

func (b *Bridge) noteShown(echo Message) {
	for _, q := range b.questions {
		if q.lastPart == echo.SentAs {
			q.ref, q.shownAt = echo.Ref, echo.At
		}
	}
}

// concernsRequest tells an answer to a request from a yes or no that belongs to the conversation.
func (b *Bridge) concernsRequest(s *state, r reply, message Message) bool {
	return slices.Contains(s.Codes, r.code) || len(b.waiting(message.Room)) > 0
}

func (b *Bridge) waiting(room string) (codes []string) {
	for _, q := range b.questions {
		if q.room == room {
			codes = append(codes, q.code)
		}
	}
	return codes
}

// judge accepts a reply that names its question, by number or by quoting it, and came after it. It explains any other.
func (b *Bridge) judge(s *state, r reply, message Message) []verdict {
	at := slices.IndexFunc(b.questions, func(q *question) bool {
		return q.room == message.Room && (q.code == r.code || r.code == "" && q.ref != "" && q.ref == message.ReplyTo)
	})
	if at >= 0 {
		if q := b.questions[at]; q.ref != "" && !message.At.Before(q.shownAt) && slices.Contains(q.choices, r.decision) {
			return []verdict{{q.request, r.decision}}
		}
	}
	if at < 0 && slices.Contains(s.Codes, r.code) {
		s.say(message.Room, fmt.Sprintf(b.words.Closed, r.code))
	} else {
		s.say(message.Room, fmt.Sprintf(b.words.Which, strings.Join(b.waiting(message.Room), ", ")))
	}
	return nil
}

// Resolved tells how a request ended, in the room that it was put to.
func (b *Bridge) Resolved(request api.Authorization) {
	b.mu.Lock()
	at := slices.IndexFunc(b.questions, func(q *question) bool { return q.request == request.ID })
	if at < 0 {
		b.mu.Unlock()
		return
	}
	q := b.questions[at]
	b.questions = slices.Delete(b.questions, at, at+1)
	err := b.change(func(s *state) {
		queued := slices.IndexFunc(s.Outbox, func(out outgoing) bool { return out.Request == request.ID })
		if queued >= 0 {
			s.Outbox = slices.Delete(s.Outbox, queued, queued+1)
		}
		if queued <= 0 { // the first may be on its way
			s.say(q.room, fmt.Sprintf(b.words.Outcomes[request.Status], q.code))
		}
	})
	b.mu.Unlock()
	b.report(storing, err)
}
