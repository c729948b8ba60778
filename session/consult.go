package session

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"qwenaudio/internal/usage"
	"qwenaudio/session/tools"
)

// ErrGaveWay is Run's result for a Background turn that stopped so that the user need not wait.
var ErrGaveWay = errors.New("it gave way to the user's turn")

// Consult has a voice's model answer in writing, for the program. No tool runs.
func Consult(ctx context.Context, voice Voice, question Turn, used func(model string, tokens usage.Tokens)) (string, error) {
	question.Silent, question.Scripted, question.Background = true, true, true
	for {
		pad := &notepad{used: used}
		question.ID, question.Reporter = uuid.NewString(), pad
		switch err := voice.Run(ctx, question); {
		case errors.Is(err, ErrGaveWay):
		case err != nil:
			return "", err
		default:
			return pad.written()
		}
	}
}

// A notepad is a Reporter that keeps only what is written.
type notepad struct {
	used func(string, usage.Tokens)
	mu   sync.Mutex
	text strings.Builder
}

func (n *notepad) written() (string, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if text := strings.TrimSpace(n.text.String()); text != "" {
		return text, nil
	}
	return "", errors.New("the model gave an empty answer")
}

func (n *notepad) Write(text string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.text.WriteString(text)
}

func (*notepad) Call(_ context.Context, calls []Call) []Call {
	calls = slices.Clone(calls)
	for i := range calls {
		calls[i].Result = tools.Failure(errors.New("no tool can run now: answer in words")).JSON
	}
	return calls
}

func (n *notepad) Used(model string, tokens usage.Tokens) { n.used(model, tokens) }
func (*notepad) SpeechBegan()                             {}
func (*notepad) Draft(string)                             {}
func (*notepad) SpeechEnded(time.Duration)                {}
func (*notepad) Heard(string)                             {}
func (*notepad) Speak([]int16)                            {}
func (*notepad) Warn(string)                              {}
func (*notepad) Reconnecting(bool)                        {}
