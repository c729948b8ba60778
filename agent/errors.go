package agent

import (
	"errors"
	"fmt"
)

// Kinds of failure, for errors.Is.
var (
	ErrUnknown = errors.New("there is no such task")
	// ErrState means that it cannot be done as things stand.
	ErrState   = errors.New("not as things stand")
	ErrRequest = errors.New("the request is wrong")
	// ErrTime is an ErrRequest.
	ErrTime    = fmt.Errorf("%w: its time", ErrRequest)
	ErrNoAgent = errors.New("there is no such agent")
	// ErrStopping means that nothing was done, and that the next gateway can be asked.
	ErrStopping = errors.New("the gateway is stopping")
)

type failure struct {
	kind    error
	message string
}

func (f failure) Error() string { return f.message }

func (f failure) Unwrap() error { return f.kind }

func fail(kind error, format string, args ...any) error {
	return failure{kind, fmt.Sprintf(format, args...)}
}
