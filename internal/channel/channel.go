// Package channel reaches a user who is away from the desk: through a chat service, or a command of theirs.
package channel

import (
	"context"
	"errors"
	"time"
)

// A Channel is a chat service. It only carries text: a Bridge keeps the position, retries, and decides what is said.
type Channel interface {
	// Receive returns what came after a position, in order, and the position after that. It may wait, and
	// return nothing. The empty position is the present. What those who are not listed do is left out.
	Receive(ctx context.Context, position string) (messages []Message, next string, err error)
	// Check returns ErrNotPrivate or ErrEncrypted for a room that is unfit to talk in.
	Check(ctx context.Context, room string) error
	// Send shows text as it is, once however often id is sent. It returns ErrRefused if trying again is no use.
	Send(ctx context.Context, room, id, text string) error
}

// What can be wrong with a room.
var (
	ErrNotPrivate = errors.New("others can read the room")
	ErrEncrypted  = errors.New("the room is encrypted")
	ErrRefused    = errors.New("the room takes no message")
)

// A Kind says what happened in a room.
type Kind int

const (
	// Said is a listed sender's text. An edit is none.
	Said Kind = iota
	// Unreadable is anything else that they sent, such as a picture.
	Unreadable
	// Joined means that we accepted their invitation.
	Joined
	// Echoed is a message of our own, which the service therefore has.
	Echoed
)

// A Message is one thing that happened in a room.
type Message struct {
	Kind Kind
	Room string
	Text string
	// Ref is the service's name for it, and ReplyTo the Ref of the message that it quotes, if any.
	Ref, ReplyTo string
	// SentAs is the id that an Echoed message was sent with.
	SentAs string
	// At is by the service's clock.
	At time.Time
}
