package session

import (
	"context"
	"strings"
	"sync"

	"github.com/google/uuid"

	"qwenaudio/internal/usage"
)

// Consult has a voice's model answer text in writing, with no history and no tools.
func Consult(ctx context.Context, voice Voice, instructions, text string, used func(model string, tokens usage.Tokens)) (string, error) {
	pad := &notepad{used: used}
	err := voice.Run(ctx, Turn{ID: uuid.NewString(), Instructions: instructions, Text: text, Silent: true, Scripted: true, Reporter: pad})
	pad.mu.Lock()
	defer pad.mu.Unlock()
	return strings.TrimSpace(pad.text.String()), err
}

// A notepad is a Reporter that keeps only what is written.
type notepad struct {
	used func(string, usage.Tokens)
	mu   sync.Mutex
	text strings.Builder
}

func (n *notepad) Write(text string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.text.WriteString(text)
}

func (n *notepad) Used(model string, tokens usage.Tokens)    { n.used(model, tokens) }
func (*notepad) Call(_ context.Context, calls []Call) []Call { return calls }
func (*notepad) SpeechBegan()                                {}
func (*notepad) Draft(string)                                {}
func (*notepad) SpeechEnded()                                {}
func (*notepad) Heard(string)                                {}
func (*notepad) Speak([]int16)                               {}
func (*notepad) Warn(string)                                 {}
func (*notepad) Reconnecting(bool)                           {}
