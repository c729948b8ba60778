// Package session runs one conversation: its turns, interruptions and history.
// It defines the Voice that hears and answers.
package session

import (
	"context"
	"errors"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/usage"
	"qwenaudio/session/tools"
)

// A Voice hears the user and answers, on this machine or in the cloud.
type Voice interface {
	// Ready waits until a turn like next, which has no words yet, would start at once.
	// It may run beside Run.
	Ready(ctx context.Context, next Turn) (Description, error)
	// Run takes one turn, from the user's first word to the answer's last. It
	// returns promptly when ctx is cancelled, which is how a turn is interrupted.
	Run(ctx context.Context, turn Turn) error
	Close()
}

// A Preparer is a Voice with work that need not wait for the user.
type Preparer interface {
	// Prepare does it for a turn like next, after the history has changed. It may run beside Run.
	Prepare(ctx context.Context, next Turn)
}

// A Description says which voice is answering.
type Description struct {
	Label string
	Model string
	Voice string
	// Models and Voices are the known choices.
	Models, Voices []string
	Trial          bool // its models are only for trying things out
	// HistoryTokens and HistoryTurns are how much history its model keeps; 0 is no limit.
	HistoryTokens, HistoryTurns int
}

// ErrNoSpeech is Run's result for a recording in which nothing was said.
var ErrNoSpeech = errors.New("no speech was heard")

// ErrFiltered marks a turn that a content filter stopped. No model is shown it again.
var ErrFiltered = errors.New("stopped this turn")

// A Turn is what a Voice needs for one exchange.
type Turn struct {
	ID           string
	Instructions string
	History      []Exchange // the turns before this one
	Tools        tools.Set

	// Text is what the user typed. A spoken turn has Audio instead, at
	// api.InputRate, which closes when the user lets go.
	Text        string
	Audio       <-chan []int16
	Attachments []Attachment
	// Say, if set, is the answer. A voice that can says just that, and asks no model.
	Say string
	// EndAfter, if set, means that nobody will let go: the voice ends the turn, after this much silence at most.
	EndAfter time.Duration
	// Patient means that no shorter silence ends it.
	Patient bool
	// WakePhrases may open such a turn, and are no part of the question.
	WakePhrases []string
	// HearOnly asks for the words of Audio, and no answer. They are no part of the conversation.
	HearOnly bool
	// Names, if set, gives words that the user is likely to say and a recogniser to get wrong, the likeliest first.
	Names func() []string
	// Silent asks for text alone.
	Silent bool
	// Scripted means that the client leaves when the turn is done, and nobody is waiting on its sound.
	Scripted bool
	// Background turns are the program's own. They may end with ErrGaveWay.
	Background bool
	// Notice means that Text is the program's, and not the user's words.
	Notice bool
	// Rehearsal is set in a dry run. A voice that decides without its model tells it what it would do, and stops.
	Rehearsal func(api.DryRun)

	Reporter
}

// A Reporter takes a turn's progress, from any goroutine. Only Call waits, also for the turn to be final.
// After an interruption, all is dropped but Heard, Used and a running call's result.
type Reporter interface {
	// SpeechBegan says that the user is speaking.
	SpeechBegan()
	// Draft is all that was heard so far; it replaces the last draft.
	Draft(text string)
	// SpeechEnded says that the voice has ended a turn that has EndAfter, after so much of its audio; 0 is all.
	SpeechEnded(after time.Duration)
	// Heard is what the user said. It may come during the answer, or after Run has returned.
	Heard(text string)
	// Write adds to the answer on screen.
	Write(text string)
	// Speak adds to the answer's sound, at api.OutputRate.
	Speak(pcm []int16)
	// Warn tells the user of something amiss with an answer that goes on.
	Warn(message string)
	// Used records one call of a model.
	Used(model string, tokens usage.Tokens)
	// Reconnecting says whether the turn is waiting for a link that broke.
	Reconnecting(waiting bool)
	// Call runs tools side by side, at most once for an id, and returns the calls with their results.
	Call(ctx context.Context, calls []Call) []Call
}
