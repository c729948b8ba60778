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
func (l *Line) Type(text string, files []api.Part, silent bool) (turn string) {
	return l.ask(api.Event{Type: api.InputMessage, Text: text, Parts: files, Silent: silent})
}

// AskAgain repeats the turn that failed, and returns the new one's id.
func (l *Line) AskAgain(silent bool) (turn string) {
	return l.ask(api.Event{Type: api.InputRetry, Silent: silent})
}

func (l *Line) ask(question api.Event) (turn string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	question.TurnID = l.begin(question.Silent)
	if !question.Silent {
		l.devices.Prime()
	}
	l.send(question)
	return question.TurnID
}

// Record starts a spoken turn, and returns its id. One that awaits files is captured at once, and sent after Attach.
func (l *Line) Record(silent, awaitsFiles bool) string {
	return l.record(api.Event{Type: api.InputStart, Silent: silent}, awaitsFiles)
}

// Dictate starts a recording whose words come back unanswered, and returns its id.
func (l *Line) Dictate() string {
	return l.record(api.Event{Type: api.InputStart, Silent: true, Dictate: true}, false)
}

func (l *Line) record(start api.Event, awaitsFiles bool) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	turn := l.begin(start.Silent)
	start.TurnID, l.recording, l.held = turn, turn, heldTurn{turn: turn}
	l.streaming = false
	l.send(start)
	if !awaitsFiles {
		l.release(nil)
	}
	l.devices.Record(func(pcm []int16) {
		l.whileRecording(turn, func() { l.send(api.Event{Type: api.AudioAppend, TurnID: turn, Audio: audio.Bytes(pcm)}) })
	})
	return turn
}

// A heldTurn is a recording that is kept back, because its files must go first.
type heldTurn struct {
	turn   string
	events []api.Event
}

// Attach sends the files that a recording awaits, and then the recording.
func (l *Line) Attach(turn string, files []api.Part) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held.turn == turn {
		l.release(files)
	}
}

func (l *Line) release(files []api.Part) {
	held := l.held
	l.held = heldTurn{}
	if len(files) > 0 || l.staged {
		l.send(api.Event{Type: api.InputParts, TurnID: held.turn, Parts: files})
	}
	l.staged = len(files) > 0
	for _, event := range held.events {
		l.send(event)
	}
}

// begin ends what remains of the turn before: its speech, and a recording whose last samples are still on their way.
func (l *Line) begin(silent bool) (turn string) {
	l.silence()
	l.endRecording(api.InputCommit)
	l.held = heldTurn{}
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
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.streaming {
		l.devices.StopRecording(nil)
	}
	l.endRecording(api.InputCancel)
	l.held = heldTurn{}
}

// CloseMicrophone lets go of a warm microphone.
func (l *Line) CloseMicrophone() { l.devices.EndWarmth() }

// Interrupt stops a turn's answer, or withdraws the turn if it was never sent.
func (l *Line) Interrupt(turn string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.silence()
	l.endRecording(api.InputCancel)
	l.held = heldTurn{}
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
	l.onSoundThread(func() {
		if l.recording == turn {
			f()
		}
	})
}

func (l *Line) onSoundThread(f func()) {
	defer func() {
		if cause := recover(); cause != nil {
			l.news.Push(Panic(fmt.Sprintf("%v\n\n%s", cause, debug.Stack())))
		}
	}()
	l.mu.Lock()
	defer l.mu.Unlock()
	f()
}
