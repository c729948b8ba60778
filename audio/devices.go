package audio

import (
	"context"
	"errors"
	"sync"
	"time"
)

// closeWait bounds Close, so that a hung driver cannot keep the program from leaving.
const closeWait = time.Second

// Options configure Devices.
type Options struct {
	Input, Output         string // a device's name, or a part that only it has; empty for the default
	InputRate, OutputRate int    // of the samples that the caller takes and gives
	// Warm is how long the microphone stays open after a recording.
	Warm time.Duration
}

// Devices is a microphone and a speaker, each open only while it is needed.
// Its methods are safe from any goroutine, and only List and Close ever wait.
type Devices struct {
	mic     *microphone
	speaker *speaker
	keeper  *keeper
	changed signal
	stop    context.CancelFunc
	stopped chan struct{}
}

// NewDevices returns at once, and looks for devices in the background without recording from any.
func NewDevices(driver Driver, o Options) *Devices {
	ctx, stop := context.WithCancel(context.Background())
	changed, needs := newSignal(), newSignal()
	mic := newMicrophone(o.InputRate, o.Warm, changed, needs)
	d := &Devices{
		mic:     mic,
		speaker: newSpeaker(o.OutputRate, mic, changed, needs),
		changed: changed,
		stop:    stop,
		stopped: make(chan struct{}),
	}
	d.keeper = newKeeper(driver, changed, needs,
		&line{direction: Input, name: o.Input, user: d.mic},
		&line{direction: Output, name: o.Output, user: d.speaker})
	go func() {
		var running sync.WaitGroup
		running.Go(func() { d.mic.run(ctx) })
		running.Go(func() { d.speaker.run(ctx) })
		d.keeper.run(ctx)
		running.Wait()
		close(d.stopped)
	}()
	return d
}

// Use changes the devices' names and the warm period of Options. Sound that is under way goes on with the new devices.
func (d *Devices) Use(input, output string, warm time.Duration) {
	d.mic.keepWarmFor(warm)
	d.keeper.want(input, output)
}

// Record sends sink the moment before the call, if the microphone was warm,
// and then live audio. sink runs on a goroutine of ours and may keep its
// argument; nothing is dropped if it is slow.
func (d *Devices) Record(sink func(pcm []int16)) {
	d.mic.begin(&take{sink: sink, preRoll: min(preRoll, d.speaker.quietFor())})
	d.speaker.hold(true)
}

// Listen is Record with no pre-roll and without our own voice. The stream is
// steady, with zeros where it is deaf, until StopRecording, Record or another Listen.
// It needs an InputRate of 16 kHz.
func (d *Devices) Listen(mode Duplex, sink func(pcm []int16)) {
	unheard := Count(max(0, unheardEcho-d.speaker.quietFor()), d.mic.rate)
	d.mic.begin(&take{sink: sink, listening: &listening{mode: mode, deafFor: unheard}})
	d.speaker.hold(true)
}

// StopRecording gives the sink everything said up to now, and then calls done, if any, on the same goroutine.
func (d *Devices) StopRecording(done func()) {
	d.mic.stop(done)
	d.speaker.hold(false)
}

// EndWarmth closes a microphone that is only being kept warm.
func (d *Devices) EndWarmth() {
	d.mic.abandon()
	d.mic.needs.raise()
}

// Prime opens the speaker ahead of an answer. Record does so too.
func (d *Devices) Prime() { d.speaker.prime() }

// Play queues a piece of the speech called id. A new id waits for the speech before it.
func (d *Devices) Play(id string, pcm []int16) { d.speaker.play(id, pcm) }

// Finish says that no more of id follows. Status reports it as Finished once it has all sounded.
func (d *Devices) Finish(id string) { d.speaker.finish(id) }

// Duck makes the present speech 18 dB quieter, or loud again. The next speech is loud.
func (d *Devices) Duck(on bool) { d.speaker.duck(on) }

// Silence drops all queued speech, and late pieces of it. It returns the speech
// that was cut short, if any, and how much of that was played.
func (d *Devices) Silence() (id string, played time.Duration) { return d.speaker.silence() }

// Changed fires after Status has changed. Several changes may fire it once.
func (d *Devices) Changed() <-chan struct{} { return d.changed }

// Status reports the present state.
func (d *Devices) Status() Status {
	var status Status
	status.Input, status.Output = d.keeper.conditions()
	d.mic.report(&status)
	d.speaker.report(&status)
	return status
}

// List returns the devices of both directions.
func (d *Devices) List(ctx context.Context) ([]Device, error) {
	reply := make(chan listing, 1)
	for requests := d.keeper.listings; ; {
		select {
		case requests <- reply:
			requests = nil
		case found := <-reply:
			return found.devices, found.err
		case <-d.stopped:
			return nil, errors.New("the sound devices are closed")
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Close releases the devices. A recording in progress ends without its done call.
func (d *Devices) Close() {
	d.stop()
	select {
	case <-d.stopped:
	case <-time.After(closeWait):
	}
}
