package wire

import (
	"qwenaudio/audio"
	"qwenaudio/internal/api"
)

// An Ear is what the microphone is to do between recordings.
type Ear struct {
	Open   bool
	Asleep bool // the gateway listens only for the wake phrase
	Duplex audio.Duplex
}

// Overhear opens or closes the microphone for hands-free talking. A recording comes first, so call it again after one.
func (l *Line) Overhear(ear Ear) {
	l.mu.Lock()
	defer l.mu.Unlock()
	was := l.ear
	if l.ear = ear; ear.Open != was.Open {
		l.sendEar()
	}
	switch {
	case l.streaming && (!ear.Open || ear.Duplex != was.Duplex):
		l.streaming = false
		l.devices.StopRecording(nil)
		l.devices.EndWarmth()
	case ear.Open && !l.streaming && l.recording == "" && l.held.turn == "":
		if l.staged { // they may be those of a recording that was discarded
			l.sendNow(api.Event{Type: api.InputParts})
		}
		l.streaming, l.staged = true, false
		l.devices.Listen(ear.Duplex, l.stream)
	}
}

func (l *Line) stream(pcm []int16) {
	l.onSoundThread(func() {
		if l.streaming {
			l.sendNow(api.Event{Type: api.AudioAppend, Audio: audio.Bytes(pcm)})
		}
	})
}

func (l *Line) sendEar() {
	if !l.ear.Open {
		l.sendNow(api.Event{Type: api.HandsFreeOff})
		return
	}
	l.sendNow(api.Event{Type: api.HandsFreeOn})
	if l.ear.Asleep {
		l.sendNow(api.Event{Type: api.Sleep})
	}
}

// TakeVoice takes the microphone and speaker from whichever client has them.
func (l *Line) TakeVoice() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sendNow(api.Event{Type: api.Unmute, Hello: &api.Hello{Takeover: true}})
}
