// Package portaudio is the audio.Driver for real sound cards, and the only code that needs cgo to reach them.
package portaudio

import (
	"errors"
	"fmt"
	"sync"
	"time"

	pa "github.com/gordonklaus/portaudio"

	"qwenaudio/audio"
)

const (
	// period is the audio that the device takes or gives at a time. Served every 10 ms, the speaker ran dry now and then.
	period = 5 * time.Millisecond
	// buffer delays the first sound, an interruption and the last word alike.
	// With 15 ms, speech broke up when every core was busy.
	buffer = 20 * time.Millisecond
	// maxChannels is enough for speech; a sound server offers dozens that it does not have.
	maxChannels = 2
)

// Driver is PortAudio. The library's state is global, so a process may use one at a time.
type Driver struct{}

// Scan restarts PortAudio, which looks for devices at no other time.
func (d Driver) Scan() ([]audio.Device, error) {
	d.Close()
	if err := pa.Initialize(); err != nil {
		return nil, fmt.Errorf("start PortAudio: %w", err)
	}
	lowIDsUsed.Do(useLowIDs)
	infos, err := pa.Devices()
	if err != nil {
		return nil, fmt.Errorf("list sound devices: %w", err)
	}
	// These fail when there is no default, and then no device is marked as one.
	defaultInput, _ := pa.DefaultInputDevice()
	defaultOutput, _ := pa.DefaultOutputDevice()
	var devices []audio.Device
	add := func(info *pa.DeviceInfo, direction audio.Direction, channels int, isDefault bool) {
		if channels > 0 && info.DefaultSampleRate >= 1 {
			devices = append(devices, audio.Device{
				ID: info.Index, Name: info.Name, Direction: direction, Default: isDefault,
				Rate: int(info.DefaultSampleRate), Channels: min(channels, maxChannels),
			})
		}
	}
	for _, info := range infos {
		add(info, audio.Input, info.MaxInputChannels, info == defaultInput)
		add(info, audio.Output, info.MaxOutputChannels, info == defaultOutput)
	}
	return devices, nil
}

var lowIDsUsed sync.Once

// useLowIDs works around the binding, which numbers its streams from 0 and
// passes the number as a pointer. Go aborts on a pointer below 4096: always
// under the race detector, and otherwise when a stack that holds one grows.
// An open with no callback takes a number and fails before it reaches C.
func useLowIDs() {
	for range 4096 {
		_, _ = pa.OpenStream(pa.StreamParameters{})
	}
}

// Open starts a stream in one direction.
func (Driver) Open(device audio.Device, exchange func([]int16)) (audio.Stream, error) {
	infos, err := pa.Devices()
	if err != nil {
		return nil, err
	}
	parameters := pa.StreamParameters{
		SampleRate:      float64(device.Rate),
		FramesPerBuffer: audio.Count(period, device.Rate),
		Flags:           pa.DitherOff, // dither would hide a microphone that gives only zeros
	}
	side := pa.StreamDeviceParameters{Device: infos[device.ID], Channels: device.Channels, Latency: buffer}
	if device.Direction == audio.Input {
		parameters.Input = side
	} else {
		parameters.Output = side
	}
	if side.Device.HostApi.Type == pa.ALSA {
		return openPolled(parameters, device, exchange)
	}
	return start(parameters, exchange)
}

// start takes a callback, or the slice that Read and Write are to use.
func start(parameters pa.StreamParameters, through any) (stream, error) {
	native, err := pa.OpenStream(parameters, through)
	if err != nil {
		return stream{}, err
	}
	if err := native.Start(); err != nil {
		return stream{}, errors.Join(err, native.Close())
	}
	return stream{native}, nil
}

// Close stops PortAudio. Its only error is that it was not running.
func (Driver) Close() { _ = pa.Terminate() }

type stream struct{ native *pa.Stream }

func (s stream) Latency() time.Duration {
	info := s.native.Info()
	return info.InputLatency + info.OutputLatency
}

// Failed cannot tell, as callbacks just stop.
func (stream) Failed() bool { return false }

// Close drops queued sound. A dead stream reports errors here that nothing can act on.
func (s stream) Close() { _ = s.native.Close() }
