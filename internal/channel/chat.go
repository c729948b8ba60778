package channel

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/queue"
	"qwenaudio/session"
)

// closeAfter is the quiet after which a room's conversation is left, which frees its voice and lets memory learn from it.
const closeAfter = 5 * time.Minute

// A chat answers one room's messages, in order.
type chat struct {
	*Bridge
	room string
	open Conversation // nil between visits
	// events is nil unless something was asked of the conversation.
	events atomic.Pointer[queue.Queue[api.Event]]
}

func (b *Bridge) wakeChats(ctx context.Context) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, in := range b.state.Inbox {
		if b.chats[in.Room] == nil {
			c, wake := &chat{Bridge: b, room: in.Room}, newBell()
			b.chats[in.Room] = wake
			b.workers.Go(func() { c.run(ctx, wake) })
		}
		b.chats[in.Room].ring()
	}
}

func (c *chat) run(ctx context.Context, wake bell) {
	defer c.leave()
	var quiet <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-quiet:
			c.leave()
		case <-wake:
			for c.answerNext(ctx) {
				quiet = time.After(closeAfter)
			}
		}
	}
}

// leave does not wait for a summary that is being written.
func (c *chat) leave() {
	if c.open != nil {
		c.workers.Go(c.open.Close)
		c.open = nil
	}
}

// answerNext reports whether there was a message. One that the gateway's end cuts off stays in the inbox.
func (c *chat) answerNext(ctx context.Context) bool {
	c.mu.Lock()
	at, in := c.state.oldest(c.room), incoming{}
	if at >= 0 {
		in = c.state.Inbox[at]
	}
	id := fmt.Sprint(c.name, roomTag(c.room), c.state.Rooms[c.room].Conversation+1)
	c.mu.Unlock()
	if at < 0 || !c.host.Stay() {
		return false
	}
	defer c.host.Leave()
	command := commandIn(in.Text)
	answer := c.answer(ctx, id, command, in)
	return ctx.Err() == nil && c.store(ctx, func(s *state) {
		at := s.oldest(c.room)
		s.Inbox = slices.Delete(s.Inbox, at, at+1)
		s.say(c.room, answer)
		if r := s.Rooms[c.room]; command == "new" {
			r.Conversation++
			s.Rooms[c.room] = r
		}
	})
}

func (c *chat) store(ctx context.Context, edit func(*state)) bool {
	return c.persist(ctx, storing, func() error { return c.update(edit) })
}

// commandIn takes ! for / too, since chat programs keep the slash for commands of their own.
func commandIn(text string) string {
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "/") || strings.HasPrefix(text, "!") {
		return strings.ToLower(text[1:])
	}
	return ""
}

func (c *chat) answer(ctx context.Context, id, command string, in incoming) string {
	if command == "help" {
		return c.words.Help
	}
	if answer := c.salvage(id, in); answer != "" {
		return answer
	}
	if err := c.join(id); err != nil {
		return fmt.Sprintf(c.words.Failed, lang.In(c.host.Locale, err.Error()))
	}
	switch command {
	case "new":
		c.open.Handle(api.Event{Type: api.ConversationEnd})
		c.leave()
		return c.words.New
	case "clear":
		return c.manage(ctx, api.ConversationClear, api.Cleared, c.words.Cleared)
	case "compact":
		return c.manage(ctx, api.ConversationCompact, api.Compacted, c.words.Compacted)
	}
	turn := "turn_" + rand.Text()
	if !c.store(ctx, func(s *state) { s.Inbox[s.oldest(c.room)].Turn = turn }) {
		return ""
	}
	return c.ask(ctx, turn, in.Text)
}

// salvage answers a message that an earlier gateway had begun on. It returns nothing if asking again can do nothing twice.
func (c *chat) salvage(id string, in incoming) string {
	if in.Turn == "" {
		return ""
	}
	exchanges, known := c.host.Stored(id)
	var begun session.Exchange
	if at := slices.IndexFunc(exchanges, func(e session.Exchange) bool { return e.TurnID == in.Turn }); at >= 0 {
		begun = exchanges[at]
	}
	switch {
	case begun.Whole:
		return c.words.cite(begun.Answer(), begun.Sources)
	case !known || slices.ContainsFunc(begun.Steps, func(step session.Step) bool { return len(step.Calls) > 0 }):
		return fmt.Sprintf(c.words.Restarted, plain.Clip(plain.Line(in.Text), 80))
	}
	return ""
}

func (c *chat) join(id string) (err error) {
	if c.open == nil {
		c.open, err = c.host.Join(id, func(event api.Event) {
			if events := c.events.Load(); events != nil {
				events.Push(event)
			}
		})
	}
	return err
}

// request yields the events that follow one of ours.
func (c *chat) request(ctx context.Context, event api.Event) func(func(api.Event) bool) {
	return func(yield func(api.Event) bool) {
		events := queue.New[api.Event]()
		c.events.Store(events)
		defer c.events.Store(nil)
		c.open.Handle(event)
		events.All(ctx)(yield)
	}
}

func (c *chat) manage(ctx context.Context, what api.Type, reason, done string) string {
	for event := range c.request(ctx, api.Event{Type: what}) {
		if event.Type == api.Error && event.TurnID == "" {
			return fmt.Sprintf(c.words.Failed, lang.In(c.host.Locale, event.Message))
		}
		// A clearing from another window ends a compaction with no word of its own.
		if event.Type == api.ConversationContext && (event.Reason == reason || event.Reason == api.Cleared) {
			break
		}
	}
	return done
}

func (c *chat) ask(ctx context.Context, turn, text string) string {
	var paragraphs, warnings []string
	for event := range c.request(ctx, api.Event{Type: api.InputMessage, TurnID: turn, Text: text, Silent: true}) {
		switch {
		case event.Type == api.Warning && (event.TurnID == "" || event.TurnID == turn):
			warnings = append(warnings, fmt.Sprintf(c.words.Warning, lang.In(c.host.Locale, event.Message)))
		case event.TurnID != turn:
		case event.Type == api.TranscriptFinal && event.Role == api.Assistant && event.Content != "":
			paragraphs = slices.Insert(paragraphs, 0, c.words.cite(event.Content, event.Citations))
		case event.Type == api.Error:
			paragraphs = append(paragraphs, fmt.Sprintf(c.words.Failed, lang.In(c.host.Locale, event.Message)))
		case event.Type == api.ResponseInterrupted:
			paragraphs = append(paragraphs, c.words.CutShort)
		case event.Type == api.TurnDone && len(paragraphs) == 0:
			return c.words.NoAnswer
		case event.Type == api.TurnDone:
			return strings.Join(append(paragraphs, warnings...), "\n\n")
		}
	}
	return ""
}

// cite lists the sources under an answer.
func (w *words) cite(answer string, sources []api.Citation) string {
	lines := []string{answer}
	if len(sources) > 0 {
		lines = append(lines, "", w.Sources)
	}
	for _, source := range sources {
		lines = append(lines, fmt.Sprintf("[%d] %s — %s", source.Number, plain.Line(source.Title), plain.Line(source.URL)))
	}
	return strings.Join(lines, "\n")
}
