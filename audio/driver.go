package audio

import (
	"slices"
	"strings"
	"time"
)

// A Driver reaches the sound hardware. Its methods may block, and are called from one goroutine.
type Driver interface {
	// Scan starts the driver afresh and lists the devices present now. No stream may be open.
	Scan() ([]Device, error)
	// Open starts a stream on a device of the last Scan. exchange runs on a thread
	// of the stream's own, with interleaved samples: those captured, or room for those to play.
	Open(device Device, exchange func(samples []int16)) (Stream, error)
	// Close releases the driver. No stream may be open.
	Close()
}

// A Stream is a running device.
type Stream interface {
	// Latency is how long sound takes between exchange and the air.
	Latency() time.Duration
	// Failed reports that an error has ended it. It may also die with none.
	Failed() bool
	// Close returns once exchange will not be called again.
	Close()
}

// A Direction tells microphones from speakers.
type Direction int

// The directions of a Device.
const (
	Input Direction = iota
	Output
)

// A Device is one direction of a sound card, with the format that it is opened in.
type Device struct {
	ID        int // the driver's own, good until the next Scan
	Name      string
	Direction Direction
	Default   bool
	Rate      int
	Channels  int
}

// isHeadset guesses at a Bluetooth microphone, since drivers do not say. Those run at telephone rates.
func (d Device) isHeadset() bool {
	name := strings.ToLower(d.Name)
	return d.Rate <= 24000 || slices.ContainsFunc([]string{"bluetooth", "bluez", "bluealsa", "airpods", "hands-free"},
		func(word string) bool { return strings.Contains(name, word) })
}

// choose finds the device with this name, else the only one whose name holds it, else the default.
func choose(devices []Device, direction Direction, name string) (Device, Fault) {
	var candidates, matches []Device
	for _, device := range devices {
		if device.Direction != direction {
			continue
		}
		if device.Name == name {
			return device, NoFault
		}
		candidates = append(candidates, device)
		if strings.Contains(strings.ToLower(device.Name), strings.ToLower(name)) {
			matches = append(matches, device)
		}
	}
	if len(candidates) == 0 {
		return Device{}, NoDevice
	}
	fallback := candidates[max(0, slices.IndexFunc(candidates, func(d Device) bool { return d.Default }))]
	switch {
	case name == "":
		return fallback, NoFault
	case len(matches) == 0:
		return fallback, NameMissing
	case len(matches) > 1:
		return fallback, NameAmbiguous
	}
	return matches[0], NoFault
}
