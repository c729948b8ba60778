package tui

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/models"
)

// A fakeLink is the gateway's end of a connection.
type fakeLink struct {
	session string
	events  chan api.Event
	closed  chan struct{}
	close   func()

	mu   sync.Mutex
	sent []api.Event
}

func newFakeLink(session string) *fakeLink {
	l := &fakeLink{session: session, events: make(chan api.Event), closed: make(chan struct{})}
	l.close = sync.OnceFunc(func() { close(l.closed) })
	return l
}

func (l *fakeLink) Send(e api.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sent = append(l.sent, e)
}

func (l *fakeLink) Receive() (api.Event, error) {
	select {
	case e := <-l.events:
		return e, nil
	case <-l.closed:
		return api.Event{}, io.EOF
	}
}

func (l *fakeLink) Close() error {
	l.close()
	return nil
}

// take returns what was sent since the last call.
func (l *fakeLink) take() []api.Event {
	l.mu.Lock()
	defer l.mu.Unlock()
	sent := l.sent
	l.sent = nil
	return sent
}

// fakeDevices is a sound card whose microphone opens at once, and whose speaker ends only when told.
type fakeDevices struct {
	changed chan struct{}

	mu     sync.Mutex
	status audio.Status
	asleep bool // the microphone does not open
	sink   func([]int16)
	played []int16
}

func newFakeDevices() *fakeDevices { return &fakeDevices{changed: make(chan struct{}, 1)} }

func (d *fakeDevices) change(f func()) {
	d.mu.Lock()
	f()
	d.mu.Unlock()
	select {
	case d.changed <- struct{}{}:
	default:
	}
}

func (d *fakeDevices) Record(sink func([]int16)) {
	d.change(func() {
		switch d.sink = sink; {
		case d.asleep:
			d.status.Mic = audio.MicWaking
		case !d.status.Input.Fault.Unusable():
			d.status.Mic = audio.MicOpen
		}
	})
}

func (d *fakeDevices) StopRecording(done func()) {
	if done != nil {
		go done()
	}
}

func (d *fakeDevices) EndWarmth() { d.change(func() { d.status.Mic = audio.MicClosed }) }

func (d *fakeDevices) Listen(_ audio.Duplex, sink func([]int16)) { d.Record(sink) }

func (d *fakeDevices) Duck(bool)     {}
func (d *fakeDevices) Prime()        {}
func (d *fakeDevices) Finish(string) {}

func (d *fakeDevices) Play(id string, pcm []int16) {
	d.change(func() { d.status.Playing, d.played = id, append(d.played, pcm...) })
}

func (d *fakeDevices) Silence() (id string, played time.Duration) {
	d.change(func() { id, d.status.Playing = d.status.Playing, "" })
	return id, 700 * time.Millisecond
}

func (d *fakeDevices) Status() audio.Status {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.status
}

func (d *fakeDevices) Changed() <-chan struct{} { return d.changed }

// A fakeStore hands each pull to the test, which plays its part.
type fakeStore struct{ pulls chan *fakePull }

type fakePull struct {
	models.PullOptions
	ctx    context.Context
	set    string
	result models.Result
	end    chan error
}

func (fakeStore) Offers(models.Choice) []models.Offer {
	engines := []models.Part{
		{Name: "silero-vad", Kind: models.VAD, Size: 2e6, Licence: "MIT"},
		{Name: "sherpa-onnx", Kind: models.Engine, Size: 11e6, Licence: "Apache-2.0, with GPL-3.0 parts"},
		{Name: "espeak-ng-data", Kind: models.Engine, Licence: "GPL-3.0", Installed: true},
		{Name: "ollama", Kind: models.Engine, Size: 24e6, Licence: "MIT"},
	}
	offer := func(set, summary, llm string, size int64) models.Offer {
		parts := slices.Concat([]models.Part{
			{Name: "whisper-base", Kind: models.Recognizer, Size: 294e6, Licence: "Apache-2.0"},
			{Name: llm, Kind: models.LLM, Size: size - 395e6, Licence: "Apache-2.0"},
			{Name: "en_US-ljspeech-medium", Kind: models.Voice, Size: 64e6, Licence: "MIT"},
		}, engines)
		return models.Offer{Set: set, Summary: summary, Parts: parts, Size: size, Download: size, Recommended: set == "standard", Trial: set == "tiny"}
	}
	return []models.Offer{
		offer("standard", "Good answers, for a machine with a GPU", "large-llm", 3500e6),
		offer("small", "Quick on any laptop", "small-llm", 1400e6),
		offer("tiny", "English only", "tiny-llm", 666e6),
	}
}

func (s fakeStore) Pull(ctx context.Context, c models.Choice, o models.PullOptions) (models.Result, error) {
	pull := &fakePull{PullOptions: o, ctx: ctx, set: c.Set, end: make(chan error)}
	s.pulls <- pull
	select {
	case err := <-pull.end:
		return pull.result, err
	case <-ctx.Done():
		return models.Result{}, ctx.Err()
	}
}
