package audio_test

import (
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"qwenaudio/audio"
)

const (
	rate    = 16000
	period  = 10 * time.Millisecond
	latency = 30 * time.Millisecond
	warm    = 30 * time.Second
	hiss    = 3 // what a quiet room sounds like
)

var (
	builtInMic     = audio.Device{Name: "Built-in Microphone", Direction: audio.Input, Default: true, Rate: 48000, Channels: 2}
	builtInSpeaker = audio.Device{Name: "Built-in Speakers", Direction: audio.Output, Default: true, Rate: 44100, Channels: 2}
	usbMic         = audio.Device{Name: "USB Microphone", Direction: audio.Input, Rate: 44100, Channels: 1}
	headsetMic     = audio.Device{Name: "Headset", Direction: audio.Input, Rate: 8000, Channels: 1}
)

// A room is a Driver on the test's clock. Its sounds are steady values, so a
// test can tell them apart after resampling. The microphone hears the speaker.
type room struct {
	t *testing.T

	mu          sync.Mutex
	present     []audio.Device
	streams     [2]*fakeStream
	scans       int
	scanCost    time.Duration
	refusal     error
	tellsErrors bool          // a dead stream says so
	stillborn   bool          // streams open, but never call back
	wakeTime    time.Duration // before a microphone's first callback
	voice       int16
	sounding    int16
	played      []int16 // one channel, at rate
}

// enter starts Devices in a room that holds these devices.
func enter(t *testing.T, o audio.Options, present ...audio.Device) (*room, *audio.Devices) {
	r := &room{t: t, present: present, voice: hiss}
	o.InputRate, o.OutputRate, o.Warm = rate, rate, warm
	devices := audio.NewDevices(r, o)
	t.Cleanup(devices.Close)
	synctest.Wait()
	return r, devices
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (r *room) change(edit func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	edit()
}

func (r *room) say(value int16, d time.Duration) {
	r.change(func() { r.voice = value })
	pass(d)
	r.change(func() { r.voice = hiss })
}

// replace kills the open streams without a word, and leaves these devices.
func (r *room) replace(present ...audio.Device) {
	r.change(func() {
		r.present = present
		for _, s := range r.streams {
			if s != nil {
				s.dead = true
			}
		}
	})
}

func (r *room) isOpen(direction audio.Direction) (open bool) {
	r.change(func() { open = r.streams[direction] != nil })
	return open
}

func (r *room) output() (pcm []int16) {
	r.change(func() { pcm = slices.Clone(r.played) })
	return pcm
}

func (r *room) Scan() (devices []audio.Device, _ error) {
	r.Close()
	var cost time.Duration
	r.change(func() { r.scans, devices, cost = r.scans+1, slices.Clone(r.present), r.scanCost })
	time.Sleep(cost)
	return devices, nil
}

func (r *room) Close() {
	if r.isOpen(audio.Input) || r.isOpen(audio.Output) {
		r.t.Error("the driver was stopped under an open stream")
	}
}

func (r *room) Open(device audio.Device, exchange func([]int16)) (audio.Stream, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.refusal != nil {
		return nil, r.refusal
	}
	if !slices.Contains(r.present, device) {
		return nil, errors.New("device unavailable")
	}
	s := &fakeStream{room: r, device: device, exchange: exchange, stop: make(chan struct{}), dead: r.stillborn}
	if device.Direction == audio.Input {
		s.wakeAt = time.Now().Add(r.wakeTime)
	}
	r.streams[device.Direction] = s
	s.running.Go(s.run)
	return s, nil
}

type fakeStream struct {
	room     *room
	device   audio.Device
	exchange func([]int16)
	wakeAt   time.Time
	stop     chan struct{}
	running  sync.WaitGroup

	// Guarded by room.mu.
	dead     bool
	stalled  bool // captures, but its thread gets no time to deliver
	inFlight []int16
}

func (s *fakeStream) Failed() (failed bool) {
	s.room.change(func() { failed = s.dead && s.room.tellsErrors })
	return failed
}

func (s *fakeStream) Latency() time.Duration { return latency }

func (s *fakeStream) Close() {
	close(s.stop)
	s.running.Wait()
	s.room.change(func() { s.room.streams[s.device.Direction] = nil })
}

func (s *fakeStream) run() {
	for wait := period / 3; ; wait = period { // never at the same instant as the test
		select {
		case <-s.stop:
			return
		case <-time.After(wait):
			s.room.change(s.tick)
		}
	}
}

func (s *fakeStream) tick() {
	size := audio.Count(period, s.device.Rate) * s.device.Channels
	switch r := s.room; {
	case s.dead || time.Now().Before(s.wakeAt):
	case s.device.Direction == audio.Input:
		s.inFlight = append(s.inFlight, r.voice+r.sounding)
		for ; !s.stalled && len(s.inFlight) > int(latency/period); s.inFlight = s.inFlight[1:] {
			s.exchange(slices.Repeat(s.inFlight[:1], size))
		}
	default:
		out := slices.Repeat([]int16{-1}, size) // a device's buffer is not clean
		s.exchange(out)
		r.sounding = out[size/2]
		for i, n := 0, audio.Count(period, rate); i < n; i++ {
			r.played = append(r.played, out[i*size/n])
		}
	}
}

// A recording collects one take.
type recording struct {
	devices *audio.Devices
	mu      sync.Mutex
	pcm     []int16
}

func record(devices *audio.Devices) *recording {
	r := &recording{devices: devices}
	devices.Record(r.add)
	synctest.Wait()
	return r
}

func (r *recording) add(pcm []int16) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pcm = append(r.pcm, pcm...)
}

func (r *recording) stop() []int16 {
	done := make(chan []int16)
	r.devices.StopRecording(func() { done <- r.pcm })
	return <-done
}

func steady(value int16, d time.Duration) []int16 {
	return slices.Repeat([]int16{value}, audio.Count(d, rate))
}

// lengthOf is how long pcm holds a steady value.
func lengthOf(value int16, pcm []int16) time.Duration {
	n := 0
	for _, sample := range pcm {
		if sample > value-50 && sample < value+50 {
			n++
		}
	}
	return audio.Duration(n, rate)
}

func wantLength(t *testing.T, what string, got, want time.Duration) {
	t.Helper()
	if (got - want).Abs() >= period {
		t.Errorf("%s lasts %v, want %v", what, got, want)
	}
}

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}
