package wire

import (
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/google/uuid"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
)

// A Panic is an item of News from the sound card's goroutine, which
// must panic in the program's own so that the terminal is restored.
type Panic string

// Type sends a typed turn, and returns its id.
func (l *Line) Type(text string, silent bool) (turn string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	turn = l.begin(silent)
	if !silent {
		l.devices.Prime()
	}
	l.send(api.Event{Type: api.InputMessage, TurnID: turn, Text: text, Silent: silent})
	return turn
}

// Record starts a spoken turn, and returns its id.
func (l *Line) Record(silent bool) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	turn := l.begin(silent)
	l.recording = turn
	l.send(api.Event{Type: api.InputStart, TurnID: turn, Silent: silent})
	l.devices.Record(func(pcm []int16) {
		l.whileRecording(turn, func() { l.send(api.Event{Type: api.AudioAppend, TurnID: turn, Audio: audio.Bytes(pcm)}) })
	})
	return turn
}

// begin ends what remains of the turn before: its speech, and a recording whose last samples are still on their way.
func (l *Line) begin(silent bool) (turn string) {
	l.silence()
	l.endRecording(api.InputCommit)
	turn = uuid.NewString()
	if !silent {
		l.audible = turn
	}
	return turn
}

// Commit asks for the answer, once the last of the recording has been sent.
func (l *Line) Commit(turn string) {
	l.devices.StopRecording(func() {
		l.whileRecording(turn, func() { l.endRecording(api.InputCommit) })
	})
}

// Discard throws the recording away.
func (l *Line) Discard() {
	l.devices.StopRecording(nil)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.endRecording(api.InputCancel)
}

// Interrupt stops a turn's answer, or withdraws the turn if it was never sent.
func (l *Line) Interrupt(turn string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.silence()
	l.endRecording(api.InputCancel)
	l.backlog = slices.DeleteFunc(l.backlog, func(e api.Event) bool { return e.TurnID == turn })
	l.sendNow(api.Event{Type: api.Interrupt})
}

func (l *Line) endRecording(how api.Type) {
	if turn := l.recording; turn != "" {
		l.recording = ""
		l.send(api.Event{Type: how, TurnID: turn})
	}
}

func (l *Line) whileRecording(turn string, f func()) {
	defer func() {
		if cause := recover(); cause != nil {
			l.news.Push(Panic(fmt.Sprintf("%v\n\n%s", cause, debug.Stack())))
		}
	}()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.recording == turn {
		f()
	}
}
