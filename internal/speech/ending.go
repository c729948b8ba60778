package speech

import (
	"context"
	"time"

	"qwenaudio/internal/speech/turnend"
)

// askAfter is the silence at which the end-of-turn model starts. By then the answer's first
// phrase is about done, so the two do not share the cores, and most gaps between words have passed.
const askAfter = 448 * time.Millisecond

// An ending works out how much silence ends a hands-free turn, anew at each pause.
type ending struct {
	longest time.Duration                                           // 0 if no silence ends the turn
	patient bool                                                    // no shorter one does
	model   func(ctx context.Context, pcm []int16) (float32, error) // may be nil

	wait    time.Duration // 0 until it is known
	opinion chan opinion  // while the model is at work
	cancel  context.CancelFunc
}

type opinion struct {
	wait time.Duration
	err  error
}

// weigh sets the wait for a pause, or asks the model about it.
func (e *ending) weigh(ctx context.Context, silence time.Duration, pause turnend.Pause) {
	if e.patient || e.longest <= turnend.Soonest || silence < askAfter || e.wait > 0 || e.opinion != nil {
		return
	}
	odds := pause.Odds()
	if e.model == nil || odds == turnend.Unfinished {
		e.wait = odds.Wait()
		return
	}
	ctx, e.cancel = context.WithCancel(ctx)
	result := make(chan opinion, 1)
	e.opinion = result
	go func() {
		chance, err := e.model(ctx, pause.PCM)
		result <- opinion{odds.Given(chance).Wait(), err}
	}()
}

// undecided reports a silence that may end the turn. No later audio is heard until
// that is known, so that a turn is cut at the same place however fast its audio comes.
func (e *ending) undecided(silence time.Duration) bool {
	return !e.patient && e.wait == 0 && silence >= turnend.Soonest && silence < e.longest
}

func (e *ending) reached(silence time.Duration) bool {
	return e.longest > 0 && silence >= e.longest || e.wait > 0 && silence >= e.wait
}

// settle stops asking, and takes the wait for this pause. A wait of 0 begins the next.
func (e *ending) settle(wait time.Duration) {
	if e.opinion != nil {
		e.cancel()
	}
	e.wait, e.opinion = wait, nil
}
