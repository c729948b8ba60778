package local

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"qwenaudio/internal/queue"
	"qwenaudio/session"
)

// With fewCores or fewer, writing and synthesis take turns. Side by side, each one's
// threads spin while they wait for a core that the other holds, and both take several times as long.
const fewCores = 4

// A reply is an answer in the making. Nothing of it reaches the user, and none
// of its tools runs, until it is delivered, so it can start on a guess.
type reply struct {
	question  string
	cancel    context.CancelFunc
	reports   *queue.Queue[func()] // calls of the turn's Reporter, in order
	delivered chan struct{}
	err       error // set before reports closes
}

// reply starts writing and speaking the answer to question.
func (p parts) reply(ctx context.Context, turn session.Turn, question string) *reply {
	ctx, cancel := context.WithCancel(ctx)
	r := &reply{question: question, cancel: cancel, reports: queue.New[func()](), delivered: make(chan struct{})}
	written := queue.New[token]()
	var thinkErr, speakErr error
	var both sync.WaitGroup
	both.Go(func() {
		defer written.Close()
		thinkErr = (&thought{reply: r, parts: p, turn: turn, written: written}).think(ctx)
	})
	if !turn.Silent {
		both.Go(func() { speakErr = r.speak(ctx, p, turn, written) })
	}
	go func() {
		both.Wait()
		r.err = cmp.Or(thinkErr, speakErr)
		r.reports.Close()
	}()
	return r
}

func (r *reply) speak(ctx context.Context, p parts, turn session.Turn, written *queue.Queue[token]) error {
	engine, err := p.speech.wait(ctx)
	if err == nil {
		err = engine.Ready(ctx)
	}
	if err != nil {
		return err
	}
	say := func(ctx context.Context, phrase string) ([]int16, int, error) {
		if p.server != nil && runtime.NumCPU() <= fewCores {
			if server, err := p.server.wait(ctx); err == nil {
				defer server.Pause()()
			}
		}
		return engine.Say(ctx, phrase)
	}
	reader := narrator{
		say: say, letterCost: &engine.letterCost, delivered: r.delivered,
		play: func(pcm []int16) { r.reports.Push(func() { turn.Speak(pcm) }) },
	}
	return reader.read(ctx, written)
}

// answers reports whether r, which may be nil, is the reply to question.
func (r *reply) answers(question string) bool { return r != nil && r.question == question }

// abandon stops r, which may be nil.
func (r *reply) abandon() {
	if r != nil {
		r.cancel()
	}
}

// deliver reports what there is of the answer, and the rest as it comes.
func (r *reply) deliver(ctx context.Context) error {
	defer r.cancel()
	close(r.delivered)
	for report := range r.reports.All(ctx) {
		report()
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return r.err
}
