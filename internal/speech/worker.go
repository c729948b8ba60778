package speech

import (
	"context"
	"errors"
	"io"
)

// A Worker is a running worker process.
type Worker struct{ done chan struct{} }

// Prepare converts the models that need it.
func Prepare(Spec) error { return nil }

// ServeWorker is the worker process. It never returns.
func ServeWorker() {}

// Start launches a worker.
func Start(context.Context, Spec, io.Writer) (*Worker, error) { return nil, errors.ErrUnsupported }

// Hear transcribes one turn.
func (w *Worker) Hear(context.Context, <-chan []int16, HearOptions) (string, error) {
	return "", errors.ErrUnsupported
}

// Say speaks one phrase.
func (w *Worker) Say(context.Context, string) (pcm []int16, rate int, err error) {
	return nil, 0, errors.ErrUnsupported
}

// Ready waits for the voice.
func (w *Worker) Ready(context.Context) error { return errors.ErrUnsupported }

// Done closes once the worker has exited.
func (w *Worker) Done() <-chan struct{} { return w.done }

// Close ends the worker.
func (w *Worker) Close() {}
