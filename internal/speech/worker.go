package speech

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"qwenaudio/internal/proc"
)

// callLimit is far more than any model needs to load, or for one segment or phrase.
const callLimit = 2 * time.Minute

// ErrClosed is what a Worker answers after Close.
var ErrClosed = errors.New("the speech engine was closed")

// A Worker is a running worker process. Several goroutines may use it at once.
type Worker struct {
	spec        Spec
	embedderDir string
	child       *proc.Child
	requests    *gob.Encoder // has a lock of its own
	done        chan struct{}

	mu      sync.Mutex
	lastID  uint64
	pending map[uint64]pendingCall // until the worker replies, even if cancelled
	err     error                  // why it ended; final once done has closed
}

type pendingCall struct {
	part    part
	reply   chan reply
	overdue *time.Timer
}

// Start launches a worker and returns once it can hear; the voice may still be
// loading. ctx bounds only that wait. What the native libraries print goes to log.
func Start(ctx context.Context, spec Spec, log io.Writer) (*Worker, error) {
	first, err := prepare(spec)
	if err != nil {
		return nil, err
	}
	w, err := launch(spec, log)
	if err != nil {
		return nil, fmt.Errorf("start the speech engine: %w", err)
	}
	w.embedderDir = first.Embedder.Prepared
	_ = w.requests.Encode(first) // the next call reports a dead worker
	if spec == spec.EmbedderOnly() {
		return w, nil
	}
	if spec.Voice != "" {
		_, _ = w.send(request{Part: partVoice, Action: actionAwait})
	}
	var loading errgroup.Group
	loading.Go(func() error { return w.await(ctx, partRecognizer) })
	if spec.VAD != "" {
		loading.Go(func() error { return w.await(ctx, partDetector) })
	}
	if err := loading.Wait(); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func launch(spec Spec, log io.Writer) (*Worker, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirRequests.Close()
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, requests.Close())
	}
	defer theirReplies.Close()

	output := &nativeLog{to: log}
	cmd := exec.Command(self, WorkerCommand)
	proc.Pass(cmd, theirRequests, theirReplies)
	cmd.Stdout, cmd.Stderr = output, output
	child, err := proc.Start(cmd)
	if err != nil {
		return nil, errors.Join(err, requests.Close(), replies.Close())
	}
	w := &Worker{spec: spec, child: child, requests: gob.NewEncoder(requests), done: make(chan struct{}), pending: map[uint64]pendingCall{}}
	go func() {
		w.route(gob.NewDecoder(replies))
		_, _ = requests.Close(), replies.Close()
		w.recordExit(child.Wait())
		close(w.done)
	}()
	return w, nil
}

// route hands each reply to its caller, until the worker ends.
func (w *Worker) route(replies *gob.Decoder) {
	for {
		var r reply
		if replies.Decode(&r) != nil {
			return
		}
		w.mu.Lock()
		call := w.pending[r.ID]
		delete(w.pending, r.ID)
		w.mu.Unlock()
		call.overdue.Stop()
		call.reply <- r
	}
}

// recordExit blames a crash on the models that were at work.
func (w *Worker) recordExit(exit error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err != nil {
		return
	}
	var suspects []string
	for _, call := range w.pending {
		suspects = append(suspects, w.spec.name(call.part))
	}
	w.err = fmt.Errorf("the speech engine stopped (%w)", cmp.Or(exit, errors.New("exit status 0")))
	if len(suspects) > 0 {
		slices.Sort(suspects)
		w.err = fmt.Errorf("%w while running %s; if that model is damaged, remove it and pull it again", w.err, strings.Join(slices.Compact(suspects), " or "))
	}
}

func (w *Worker) send(r request) (uint64, <-chan reply) {
	answer := make(chan reply, 1)
	w.mu.Lock()
	w.lastID++
	r.ID = w.lastID
	w.pending[r.ID] = pendingCall{r.Part, answer, time.AfterFunc(callLimit, func() {
		w.end(fmt.Errorf("the speech engine hung while running %s", w.spec.name(r.Part)))
	})}
	w.mu.Unlock()
	_ = w.requests.Encode(r) // fails only if the worker has ended, which done reports
	return r.ID, answer
}

func (w *Worker) call(ctx context.Context, r request) (reply, error) {
	if err := ctx.Err(); err != nil {
		return reply{}, err
	}
	select {
	case <-w.done:
		return reply{}, w.err
	default:
	}
	id, answer := w.send(r)
	select {
	case got := <-answer:
		if got.Error != "" {
			return got, fmt.Errorf("cannot use %s: %s", w.spec.name(r.Part), got.Error)
		}
		return got, nil
	case <-ctx.Done():
		_ = w.requests.Encode(request{ID: id, Action: actionCancel})
		return reply{}, ctx.Err()
	case <-w.done:
		return reply{}, w.err
	}
}

func (w *Worker) await(ctx context.Context, p part) error {
	_, err := w.call(ctx, request{Part: p, Action: actionAwait})
	return err
}

// Ready waits until the voice, if there is one, has loaded too.
func (w *Worker) Ready(ctx context.Context) error {
	if w.spec.Voice == "" {
		return nil
	}
	return w.await(ctx, partVoice)
}

// PID is the worker's process id.
func (w *Worker) PID() int { return w.child.PID() }

// Done closes once the worker has exited. Every call then fails with the reason.
func (w *Worker) Done() <-chan struct{} { return w.done }

// Close ends the worker and waits for it.
func (w *Worker) Close() { w.end(ErrClosed) }

func (w *Worker) end(reason error) {
	w.mu.Lock()
	if w.err == nil {
		w.err = reason
	}
	w.mu.Unlock()
	w.child.Stop(0) // it holds nothing worth saving
	<-w.done
}
