package audio

// Status is what the devices are doing now.
type Status struct {
	Mic MicState
	// Level is the microphone's loudness from 0 (-60 dB) to 1. It is 0 outside a recording.
	// During Listen it leaves out the echo. It does not fire Changed.
	Level float64
	// Headset says that the open microphone looks like a Bluetooth headset's, whose use lowers its playback quality.
	Headset bool
	// EchoUncontrolled says that AutoDuplex has fallen back to half duplex.
	EchoUncontrolled bool
	// Playing is the speech that has begun to sound and has not ended.
	Playing string
	// Finished is the last speech that ran to its end, or had no speaker to play on. Silenced speech does not count.
	Finished      string
	Input, Output Condition
}

// A MicState says whether the microphone can hear.
type MicState int

// The states of the microphone.
const (
	MicClosed MicState = iota
	MicWaking          // asked for, but no sound has come from it yet
	MicOpen            // recording, or warm after a recording
)

// A Condition describes the device of one direction. Its strings are outside text.
type Condition struct {
	Device string // in use, or next to be used
	Wanted string // the name in Options
	Fault  Fault
	Detail string // the driver's own words, if any
}

// A Fault is something about a device that the user should be told. It clears by itself.
type Fault int

// The faults of a device.
const (
	NoFault       Fault = iota
	NoDevice            // there is none; every use looks again
	OpenFailed          // it is there but will not open; every use tries again
	NameMissing         // no device has the wanted name, so the default serves
	NameAmbiguous       // several have it, so the default serves
	Reopened            // the stream died and runs again; some sound was lost
	AllZero             // the microphone gives digital silence: muted, or not permitted
)

// Unusable reports whether the fault leaves no device to use.
func (f Fault) Unusable() bool { return f == NoDevice || f == OpenFailed }

// A signal wakes one goroutine. Raising it never blocks, and several raises may count as one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
