package session

import (
	"errors"
	"strings"

	"qwenaudio/internal/api"
)

// A CodedError is a failure that a client can do something about.
type CodedError struct {
	Code string // an api.Event code
	Err  error
}

func (e *CodedError) Error() string { return e.Err.Error() }
func (e *CodedError) Unwrap() error { return e.Err }

// Headline is an error without its details, for the log: a server's complaint may quote what the user said.
func Headline(err error) string {
	text, _, _ := strings.Cut(err.Error(), ": ")
	text, _, _ = strings.Cut(text, " (")
	return text
}

// Failure is the event that reports err.
func Failure(err error, turnID string) api.Event {
	event := api.Event{Type: api.Error, Message: err.Error(), TurnID: turnID}
	if coded, ok := errors.AsType[*CodedError](err); ok {
		event.Code = coded.Code
	}
	return event
}
