package channel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// partBytes leaves room for escaping within Matrix's 64 KiB. Stored messages count their parts by it.
	partBytes = 16_000
	// maxResultBytes keeps one result from burying a room, and holding up all that follows it.
	maxResultBytes = 1 << 20
)

// Tell queues news, if it has a room to go to and has not gone before.
func (b *Bridge) Tell(item Item, away bool) {
	b.mu.Lock()
	room := b.state.roomFor(item.conversation(), away)
	var err error
	switch task := item.Task; {
	case room == "":
	case item.Request != nil:
		err = b.putQuestion(room, item)
	case task.CompletedAt < b.state.Since, slices.Contains(b.state.Told, task.ID):
	case !slices.ContainsFunc(b.state.Outbox, func(out outgoing) bool { return out.Task == task.ID }):
		out := outgoing{Room: room, Text: item.text(), Task: task.ID}
		if out.Withheld = len(item.Body) > maxResultBytes; out.Withheld {
			out.Text = item.Title + "\n\n" + fmt.Sprintf(b.words.ResultTooLong, task.Number)
		}
		err = b.change(func(s *state) { s.post(out) })
	}
	b.mu.Unlock()
	if err != nil {
		b.report(storing, err) // it is still unread or pending, so it is offered again
	}
}

// deliver sends the outbox, in order.
func (b *Bridge) deliver(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-b.sendable:
			b.persist(ctx, sending, func() error { return b.sendNext(ctx) })
		}
	}
}

// sendNext sends one part. The room is checked each time, since someone may have joined it while the message waited.
func (b *Bridge) sendNext(ctx context.Context) (err error) {
	b.mu.Lock()
	if !b.heard || len(b.state.Outbox) == 0 {
		b.mu.Unlock()
		return nil
	}
	out := b.state.Outbox[0]
	b.mu.Unlock()
	var flaw error
	if !out.Public {
		flaw, err = b.check(ctx, out.Room)
	}
	id := partID(out.ID, out.Sent)
	if parts := split(out.Text); flaw == nil && err == nil && out.Sent < len(parts) {
		err = b.channel.Send(ctx, out.Room, id, parts[out.Sent])
	}
	switch {
	case flaw != nil || errors.Is(err, ErrRefused):
		b.host.Log.Warn("channel.not_sent", "channel", b.name, "message", errors.Join(flaw, err))
		defer b.host.Rerouted()
		return b.update(func(s *state) { b.giveUp(s, out, flaw) })
	case err != nil:
		return err
	}
	return b.update(func(s *state) { b.noteSent(s, id) })
}

// giveUp drops a message. A result stays unread and a request pending, so each is offered to another room.
func (b *Bridge) giveUp(s *state, out outgoing, flaw error) {
	s.Outbox = slices.DeleteFunc(s.Outbox, func(other outgoing) bool { return other.ID == out.ID })
	b.questions = slices.DeleteFunc(b.questions, func(q *question) bool { return q.room == out.Room })
	if s.shun(out.Room); flaw != nil {
		b.turnAway(s, out.Room, flaw)
	}
}

// noteSent records that the service has a part, which we learn from Send or, after a crash, from its echo.
func (b *Bridge) noteSent(s *state, sentAs string) {
	id, number, _ := strings.Cut(sentAs, ".")
	at := slices.IndexFunc(s.Outbox, func(out outgoing) bool { return out.ID == id })
	part, err := strconv.Atoi(number)
	if at < 0 || err != nil {
		return
	}
	out := &s.Outbox[at]
	if out.Sent = max(out.Sent, part+1); out.Sent < len(split(out.Text)) {
		return
	}
	if out.Task != "" {
		if s.Told = keepLast(s.Told, out.Task); !out.Withheld {
			b.host.MarkRead(out.Task)
		}
	}
	s.Outbox = slices.Delete(s.Outbox, at, at+1)
}

func partID(id string, part int) string { return fmt.Sprintf("%s.%d", id, part) }

// split cuts text into messages, after a line where it can. Joined, they are the text.
func split(text string) (parts []string) {
	for len(text) > partBytes {
		end := strings.LastIndexByte(text[:partBytes], '\n') + 1
		if end < partBytes/2 {
			for end = partBytes; !utf8.RuneStart(text[end]); end-- {
			}
		}
		parts, text = append(parts, text[:end]), text[end:]
	}
	return append(parts, text)
}
