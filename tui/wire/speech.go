package wire

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
)

// Devices is what the screen needs of *audio.Devices. No method blocks.
type Devices interface {
	Record(sink func(pcm []int16))
	Listen(mode audio.Duplex, sink func(pcm []int16))
	StopRecording(done func())
	EndWarmth()
	Prime()
	Play(id string, pcm []int16)
	Finish(id string)
	Duck(on bool)
	Silence() (id string, played time.Duration)
	Status() audio.Status
	Changed() <-chan struct{}
}

// A response is speech that the speaker has been given, and has not finished.
type response struct {
	id      string
	started bool // the gateway has been told so
}

func (l *Line) receive(event api.Event) {
	l.admit(event)
	switch event.Type {
	case api.AudioDelta:
		l.play(event)
		return
	case api.AudioDone:
		if l.find(event.ResponseID) >= 0 {
			l.devices.Finish(event.ResponseID)
		}
	case api.PlaybackClear:
		// Not silence: this may be the echo of the turn that is now audible.
		l.cutSpeech()
	case api.PlaybackDuck, api.PlaybackResume:
		l.devices.Duck(event.Type == api.PlaybackDuck)
		return
	case api.VoiceDeactivated:
		l.silence()
	}
	l.news.Push(event)
}

func (l *Line) play(speech api.Event) {
	if l.audible == "" || speech.TurnID != l.audible {
		l.decline(speech)
		return
	}
	if l.find(speech.ResponseID) < 0 {
		l.speech = append(l.speech, response{id: speech.ResponseID})
	}
	l.devices.Play(speech.ResponseID, audio.Samples(speech.Audio))
}

func (l *Line) find(id string) int {
	return slices.IndexFunc(l.speech, func(r response) bool { return r.id == id })
}

// HasSpeech reports speech that is playing, or that waits for the speaker to open.
func (l *Line) HasSpeech() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.speech) > 0
}

// Silence stops the speech at once, and drops the rest of it as it comes.
func (l *Line) Silence() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.silence()
}

func (l *Line) silence() {
	l.audible = ""
	l.cutSpeech()
}

func (l *Line) cutSpeech() {
	cut, played := l.devices.Silence()
	l.report(l.devices.Status())
	for _, r := range l.speech {
		receipt := api.Event{Type: api.PlaybackCancelled, ResponseID: r.id}
		if r.id == cut {
			receipt.PlayedMs = int(played.Milliseconds())
		}
		l.cancelled = r.id
		l.sendNow(receipt)
	}
	l.speech = nil
}

// finishSpeech lets the speaker end with what it has, since no more will come.
func (l *Line) finishSpeech() {
	for _, r := range l.speech {
		l.devices.Finish(r.id)
	}
	l.speech = nil
}

// Sound returns the state of the devices, having sent the playback receipts that it calls for.
func (l *Line) Sound() audio.Status {
	l.mu.Lock()
	defer l.mu.Unlock()
	status := l.devices.Status()
	l.report(status)
	return status
}

// report allows for states that passed unseen: speech is played in order, so all before the present is over.
func (l *Line) report(status audio.Status) {
	playing := l.find(status.Playing)
	over := max(l.find(status.Finished)+1, playing)
	for i := range max(over, playing+1) {
		r := &l.speech[i]
		if !r.started {
			r.started = true
			l.sendNow(api.Event{Type: api.PlaybackStarted, ResponseID: r.id})
		}
		if i < over {
			l.sendNow(api.Event{Type: api.PlaybackEnded, ResponseID: r.id})
		}
	}
	l.speech = l.speech[over:]
}

// SoundChanged says that Sound has something new. Several changes may come as one.
type SoundChanged struct{}

// Watch is the command that waits for the next SoundChanged.
func (l *Line) Watch() tea.Msg {
	select {
	case <-l.ctx.Done():
		return nil
	case <-l.devices.Changed():
		return SoundChanged{}
	}
}
