package doctor

import (
	"context"
	"strings"

	"qwenaudio/audio"
	"qwenaudio/config"
)

// Devices opens the microphone and the speaker for a moment. It keeps no sound, and plays none.
func Devices(ctx context.Context, devices *audio.Devices) []Finding {
	devices.Record(func([]int16) {}) // which opens the speaker too
	// The driver does one thing at a time, so by its second answer it has tried both.
	for range 2 {
		_, _ = devices.List(ctx) // the conditions tell of a failure
	}
	if ctx.Err() != nil {
		return []Finding{faultf("the sound system does not answer").fix("restart it, or unplug the device that hangs")}
	}
	status := devices.Status()
	for ; status.Mic != audio.MicOpen && !status.Input.Fault.Unusable() && ctx.Err() == nil; status = devices.Status() {
		select {
		case <-devices.Changed():
		case <-ctx.Done():
		}
	}
	return []Finding{microphone(status), speaker(status.Output)}
}

func microphone(status audio.Status) Finding {
	switch input := status.Input; {
	case input.Fault == audio.NoDevice:
		return faultf("there is no microphone").fix("connect one; until then you can type")
	case input.Fault == audio.OpenFailed:
		return faultf("the microphone %s will not open (%s)", input.Device, strings.TrimSpace(input.Detail)).fix(otherDevice, config.InputDevice.Name)
	case input.Fault == audio.AllZero || status.Mic != audio.MicOpen:
		return faultf("the microphone %s gives no sound", input.Device).fix("unmute it, and let this terminal use it in the system's privacy settings")
	case input.Fault == audio.NameMissing || input.Fault == audio.NameAmbiguous:
		return misnamed(input, config.InputDevice)
	case status.Headset:
		return notef("the microphone %s looks like a Bluetooth headset's, whose playback is worse while it listens", input.Device).fix(nameDevice, config.InputDevice.Name)
	default:
		return okf("microphone: %s", input.Device)
	}
}

func speaker(output audio.Condition) Finding {
	switch output.Fault {
	case audio.NoDevice:
		return faultf("there is no speaker").fix("connect one; until then answers are only written")
	case audio.OpenFailed:
		return faultf("the speaker %s will not open (%s)", output.Device, strings.TrimSpace(output.Detail)).fix(otherDevice, config.OutputDevice.Name)
	case audio.NameMissing, audio.NameAmbiguous:
		return misnamed(output, config.OutputDevice)
	default:
		return okf("speaker: %s", output.Device)
	}
}

const (
	nameDevice  = "set %s to a name that `qwenaudio devices` lists"
	otherDevice = "close the program that holds it, or set %s to another name that `qwenaudio devices` lists"
)

func misnamed(device audio.Condition, setting *config.Setting) Finding {
	if device.Fault == audio.NameAmbiguous {
		return faultf("several devices are called %q, so %s is used", device.Wanted, device.Device).fix(nameDevice, setting.Name)
	}
	return faultf("no device is called %q, so %s is used", device.Wanted, device.Device).fix(nameDevice, setting.Name)
}
