package audio

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	// speakerIdle is how long the speaker stays open with nothing to play.
	speakerIdle = 15 * time.Second
	// Speech is converted for the device a step at a time, so that its start
	// need not wait for the rest, and far enough ahead to outlast a busy spell.
	convertStep  = 20 * time.Millisecond
	convertAhead = time.Second
	// echoTail is how long our own voice takes to die away and come back through the microphone.
	echoTail = 200 * time.Millisecond
	// Ducking takes 18 dB off, over a few milliseconds so that it does not click.
	duckDepth, duckFade = 7.0 / 8, 5 * time.Millisecond
)

// An utterance is the speech of one id.
type utterance struct {
	id        string
	pending   []int16 // at the caller's rate
	ready     []int16 // at the device's
	resampler *Resampler
	complete  bool // nothing more will be added
	played    time.Duration
	ducked    bool
	lowered   float64 // how far the fade to ducked has come, from 0 to 1
}

// gain moves the fade on by a step.
func (u *utterance) gain(step float64) float64 {
	if !u.ducked {
		step = -step
	}
	u.lowered = max(0, min(1, u.lowered+step))
	return 1 - duckDepth*u.lowered
}

func (u *utterance) hasSound() bool { return len(u.pending)+len(u.ready) > 0 }

// The speaker queues speech for the device's thread. Its stream runs on through
// silences and interruptions, so that sound starts and stops within one buffer.
type speaker struct {
	rate           int
	mic            *microphone // is told what is played
	changed, needs signal
	work           signal

	mu           sync.Mutex
	queue        []*utterance
	finished     string
	dropped      []string // ids whose late pieces are ignored
	held         bool     // by a recording, whose answer will follow
	openUntil    time.Time
	attached     bool
	device       Device
	latency      time.Duration
	audibleUntil time.Time
}

func newSpeaker(rate int, mic *microphone, changed, needs signal) *speaker {
	return &speaker{rate: rate, mic: mic, changed: changed, needs: needs, work: newSignal()}
}

func (s *speaker) hold(held bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if held || s.held {
		s.keepOpen()
	}
	s.held = held
}

func (s *speaker) prime() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keepOpen()
}

func (s *speaker) keepOpen() {
	s.openUntil = time.Now().Add(speakerIdle)
	if !s.attached {
		s.needs.raise()
	}
}

func (s *speaker) play(id string, pcm []int16) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.Contains(s.dropped, id) {
		return
	}
	u := s.utterance(id)
	u.pending = append(u.pending, pcm...)
	s.keepOpen()
	s.work.raise()
}

func (s *speaker) finish(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	queued := slices.ContainsFunc(s.queue, func(u *utterance) bool { return u.id == id })
	if queued || !slices.Contains(s.dropped, id) {
		s.utterance(id).complete = true
		s.work.raise()
	}
}

// utterance finds id in the queue, or adds it and so completes the one before.
func (s *speaker) utterance(id string) *utterance {
	if i := slices.IndexFunc(s.queue, func(u *utterance) bool { return u.id == id }); i >= 0 {
		return s.queue[i]
	}
	if n := len(s.queue); n > 0 {
		s.queue[n-1].complete = true
	}
	u := &utterance{id: id}
	s.queue = append(s.queue, u)
	return u
}

func (s *speaker) duck(on bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queue) > 0 {
		s.queue[0].ducked = on
	}
}

func (s *speaker) silence() (id string, played time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queue) == 0 {
		return "", 0
	}
	first := s.queue[0]
	s.drop()
	s.queue = nil
	s.changed.raise()
	return first.id, first.played
}

// abandon lets queued speech finish unheard, so that the conversation goes on in text.
func (s *speaker) abandon() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.openUntil, s.held = time.Time{}, false
	if len(s.queue) > 0 {
		s.drop()
		s.work.raise()
	}
}

func (s *speaker) drop() {
	s.dropped = nil
	for _, u := range s.queue {
		s.dropped = append(s.dropped, u.id)
		u.pending, u.ready, u.resampler = nil, nil, nil
	}
}

// quietFor is how long the microphone has been free of our own voice.
func (s *speaker) quietFor() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return max(0, time.Since(s.audibleUntil.Add(echoTail)))
}

func (s *speaker) need() need {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case slices.ContainsFunc(s.queue, (*utterance).hasSound):
		return busy
	case s.held || time.Now().Before(s.openUntil):
		return standby
	}
	return unneeded
}

func (s *speaker) attach(device Device) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, u := range s.queue {
		if device.Rate != s.device.Rate && s.device.Rate != 0 {
			u.ready, u.resampler = Resample(u.ready, s.device.Rate, device.Rate), nil
		}
	}
	s.attached, s.device = true, device
	s.mic.speakerOpened()
	s.work.raise()
}

func (s *speaker) started(latency time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latency = latency
}

func (s *speaker) detach() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.attached = false
	s.work.raise()
}

func (s *speaker) exchange(out []int16) {
	clear(out)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fill(out)
	s.mic.overhear(s.device, out, len(s.queue) > 0)
}

func (s *speaker) fill(out []int16) {
	if len(s.queue) == 0 {
		return
	}
	u, channels := s.queue[0], s.device.Channels
	frames := min(len(out)/channels, len(u.ready))
	// Waking a goroutine costs more than converting a buffer, so it is done seldom.
	if left := len(u.ready) - frames; left == 0 || len(u.pending) > 0 && left < Count(convertAhead/2, s.device.Rate) {
		s.work.raise()
	}
	if frames == 0 {
		return
	}
	step := 1 / (duckFade.Seconds() * float64(s.device.Rate))
	for i, sample := range u.ready[:frames] {
		sample = int16(float64(sample) * u.gain(step))
		for channel := range channels {
			out[i*channels+channel] = sample
		}
	}
	if u.played == 0 {
		s.changed.raise()
	}
	length := Duration(frames, s.device.Rate)
	u.ready, u.played = u.ready[frames:], u.played+length
	s.audibleUntil = time.Now().Add(s.latency + length)
	s.openUntil = s.audibleUntil.Add(speakerIdle)
}

func (s *speaker) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.work:
			for s.advance() {
			}
		}
	}
}

// advance does one short step, as the device's thread may be waiting for the lock. It reports whether there was one.
func (s *speaker) advance() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queue) == 0 {
		return false
	}
	switch u := s.queue[0]; {
	case s.attached && len(u.pending) > 0 && len(u.ready) < Count(convertAhead, s.device.Rate):
		if u.resampler == nil {
			u.resampler = NewResampler(s.rate, s.device.Rate)
		}
		n := min(len(u.pending), Count(convertStep, s.rate))
		u.ready, u.pending = append(u.ready, u.resampler.Process(u.pending[:n])...), u.pending[n:]
	case u.complete && len(u.pending) == 0 && u.resampler != nil && s.attached:
		u.ready, u.resampler = append(u.ready, u.resampler.Flush()...), nil
	case u.complete && !u.hasSound() && (!s.attached || time.Now().After(s.audibleUntil)):
		s.queue, s.finished = s.queue[1:], u.id
		s.changed.raise()
	default:
		return false
	}
	return true
}

func (s *speaker) report(status *Status) {
	s.mu.Lock()
	defer s.mu.Unlock()
	status.Finished = s.finished
	if len(s.queue) > 0 && s.queue[0].played > 0 {
		status.Playing = s.queue[0].id
	}
}
