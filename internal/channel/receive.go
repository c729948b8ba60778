package channel

import (
	"context"
	"errors"
	"time"
)

// warnEvery keeps a busy room from being told at every message why it gets no answer.
const warnEvery = time.Hour

// receive takes one batch. Its position is stored together with all that follows from it.
func (b *Bridge) receive(ctx context.Context) error {
	b.mu.Lock()
	position := b.state.Position
	b.mu.Unlock()
	messages, next, err := b.channel.Receive(ctx, position)
	if err != nil || next == position && len(messages) == 0 {
		return err
	}
	flaws := map[string]error{}
	for _, message := range messages {
		if _, checked := flaws[message.Room]; !checked && message.Kind != Echoed {
			if flaws[message.Room], err = b.check(ctx, message.Room); err != nil {
				return err
			}
		}
	}
	var verdicts []verdict
	err = b.update(func(s *state) {
		s.Position = next
		for _, message := range messages {
			switch flaw := flaws[message.Room]; {
			case message.Kind == Echoed:
				b.noteSent(s, message.SentAs)
				b.noteShown(message)
			case flaw != nil:
				b.turnAway(s, message.Room, flaw)
			default:
				verdicts = append(verdicts, b.hear(s, message)...)
			}
		}
	})
	if err != nil {
		return err
	}
	for _, v := range verdicts {
		_, _ = b.host.Settle(v.request, v.decision) // the room is told how the request ended, whoever ended it
	}
	return nil
}

// check parts what is wrong with a room from a failure to find out.
func (b *Bridge) check(ctx context.Context, room string) (flaw, err error) {
	err = b.channel.Check(ctx, room)
	if errors.Is(err, ErrNotPrivate) || errors.Is(err, ErrEncrypted) {
		return err, nil
	}
	return nil, err
}

// hear takes a message from a room that is fit to talk in. An answer to a request never waits behind a turn, which may wait for it.
func (b *Bridge) hear(s *state, message Message) []verdict {
	s.Rooms[message.Room], s.Home = room{Conversation: s.Rooms[message.Room].Conversation}, message.Room
	switch reply, isReply := parseReply(message.Text); {
	case message.Kind == Joined:
		s.say(message.Room, b.words.Help)
	case message.Kind == Unreadable:
		s.say(message.Room, b.words.OnlyText)
	case isReply && b.concernsRequest(s, reply, message):
		return b.judge(s, reply, message)
	default:
		s.Inbox = append(s.Inbox, incoming{Room: message.Room, Text: message.Text})
	}
	return nil
}

// turnAway tells a room why it is unfit.
func (b *Bridge) turnAway(s *state, id string, flaw error) {
	s.shun(id)
	r, why := s.Rooms[id], b.words.NotPrivate
	if errors.Is(flaw, ErrEncrypted) {
		why = b.words.Encrypted
	}
	if time.Since(time.UnixMilli(r.WarnedAt)) >= warnEvery {
		r.WarnedAt = time.Now().UnixMilli()
		s.Rooms[id] = r
		s.post(outgoing{Room: id, Text: why, Public: true})
	}
}
