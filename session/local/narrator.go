package local

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/queue"
	"qwenaudio/session/spoken"
)

const (
	letterTime = time.Second / spoken.LettersPerSecond
	// slack covers the trip to the speaker, and a phrase that takes longer than most.
	slack = 120 * time.Millisecond
	// piece is how much of a phrase is resampled and sent at a time, so that its start need not wait for its end.
	piece = 200 * time.Millisecond
)

// A token is a piece of the answer, and when it was written.
type token struct {
	text string
	at   time.Time
}

// A narrator reads an answer aloud while it is being written. It opens with a
// few words, and from then on makes each phrase as long as the sound already
// sent leaves time for.
type narrator struct {
	say        func(ctx context.Context, text string) (pcm []int16, rate int, err error)
	play       func(pcm []int16)
	letterCost *atomic.Int64
	// delivered closes when the sound begins to be played. Until then the reply is a guess, worth one phrase.
	delivered <-chan struct{}

	script     spoken.Script
	firstText  time.Time
	lastText   time.Time
	laterText  int       // the spoken.Length of what was written after firstText
	soundUntil time.Time // when the sound sent so far will have played; zero before the first
}

func (n *narrator) read(ctx context.Context, written *queue.Queue[token]) error {
	for ended := false; ctx.Err() == nil; {
		pending := n.script.Pending()
		if end := n.phraseEnd(pending, ended); end > 0 {
			n.script.Take(end)
			if err := n.speak(ctx, strings.TrimSpace(pending[:end])); err != nil {
				return err
			}
			n.write(written.Drain())
		} else if ended {
			return nil
		} else {
			ended = n.await(ctx, written, pending)
		}
	}
	return ctx.Err()
}

// phraseEnd is how many bytes of pending to speak now.
func (n *narrator) phraseEnd(pending string, ended bool) int {
	var end int
	switch cost := n.cost(); {
	case !n.keepsUp():
		// There will be gaps, so let them fall between sentences.
		end = spoken.Next(pending, spoken.Longest, false)
	case n.soundUntil.IsZero():
		end = spoken.Opening(pending, n.farAhead())
	default:
		room := (time.Until(n.soundUntil) - slack) * 2 / 3 / cost
		end = spoken.Next(pending, int(room), !time.Now().Before(n.deadline(pending)))
	}
	if end == 0 && ended {
		return len(pending)
	}
	return end
}

// keepsUp reports whether both writing and synthesis are comfortably faster than speech.
func (n *narrator) keepsUp() bool {
	const settling = 300 * time.Millisecond // the pace of the first few tokens says little
	writing := n.lastText.Sub(n.firstText) - settling
	slowWriter := writing > time.Duration(n.laterText)*letterTime*2/3
	return !slowWriter && n.cost() < letterTime*3/4
}

// farAhead reports whether writing and synthesis are so quick that the second phrase will be ready within the shortest first.
func (n *narrator) farAhead() bool {
	const times = 6 // as fast as speech
	return n.lastText.Sub(n.firstText) < time.Duration(n.laterText)*letterTime/times && n.cost() < letterTime/times
}

func (n *narrator) cost() time.Duration {
	return max(time.Duration(n.letterCost.Load()), time.Millisecond)
}

// deadline is when pending must go to synthesis if the sound is not to run out.
func (n *narrator) deadline(pending string) time.Time {
	return n.soundUntil.Add(-slack - time.Duration(spoken.Length(pending))*n.cost()*3/2)
}

// await waits for more text or for the deadline, and reports whether the answer has ended.
func (n *narrator) await(ctx context.Context, written *queue.Queue[token], pending string) (ended bool) {
	if deadline := n.deadline(pending); time.Now().Before(deadline) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline)
		defer cancel()
	}
	tokens := written.Take(ctx)
	n.write(tokens)
	if ended = len(tokens) == 0 && ctx.Err() == nil; ended {
		n.script.EndLine()
	}
	return ended
}

func (n *narrator) write(tokens []token) {
	for _, next := range tokens {
		if n.firstText.IsZero() {
			n.firstText = next.at
		} else {
			n.laterText += spoken.Length(next.text)
		}
		n.lastText = next.at
		n.script.Write(next.text)
	}
}

func (n *narrator) speak(ctx context.Context, phrase string) error {
	length := spoken.Length(phrase)
	if length == 0 {
		return nil
	}
	began := time.Now()
	pcm, rate, err := n.say(ctx, phrase)
	if err != nil || len(pcm) == 0 {
		return err
	}
	n.learnCost(time.Since(began), length)

	resampler, step := audio.NewResampler(rate, api.OutputRate), audio.Count(piece, rate)
	rest := pcm
	for ; len(rest) > step; rest = rest[step:] {
		n.play(resampler.Process(rest[:step]))
	}
	n.play(append(resampler.Process(rest), resampler.Flush()...))

	select {
	case <-n.delivered:
	case <-ctx.Done():
	}
	if now := time.Now(); n.soundUntil.Before(now) {
		n.soundUntil = now
	}
	n.soundUntil = n.soundUntil.Add(audio.Duration(len(pcm), rate))
	return nil
}

// learnCost keeps a moving average, which one slow phrase (the voice was still loading) cannot swamp.
func (n *narrator) learnCost(took time.Duration, length int) {
	const shortest = 10 // a phrase's fixed cost would make single words look slow
	cost, known := int64(min(took/time.Duration(max(length, shortest)), letterTime)), n.letterCost.Load()
	if known == 0 {
		known = cost / 2
	}
	n.letterCost.Store((known + cost) / 2)
}
