package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"qwenaudio/audio"
	"qwenaudio/audio/portaudio"
	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
)

func newDevices(values config.Values) *audio.Devices {
	return audio.NewDevices(portaudio.Driver{}, audio.Options{
		Input: values.Get(config.InputDevice), Output: values.Get(config.OutputDevice),
		InputRate: api.InputRate, OutputRate: api.OutputRate, Warm: values.Millis(config.MicWarm),
	})
}

// A soundDevice is a row of `devices --json`.
type soundDevice struct {
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	Rate    int    `json:"rate"`
	Default bool   `json:"default"`
}

func devicesCommand(flags *pflag.FlagSet) action {
	asJSON := flags.Bool("json", false, "print JSON")
	return func(ctx context.Context, _ []string) error {
		settings, err := readConfig()
		if err != nil {
			return err
		}
		restore, err := divertStderr(newLog("cli", settings.Values, nil))
		if err != nil {
			return err
		}
		defer restore()
		devices := newDevices(settings.Values)
		defer devices.Close()
		found, err := devices.List(ctx)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(describeDevices(found))
		}
		if len(found) == 0 {
			return errors.New("this machine has no sound devices")
		}
		rows := [][]string{headings("KIND", "NAME", "RATE")}
		for _, device := range found {
			row := []string{lang.Text("speaker"), device.Name, fmt.Sprintf("%d Hz", device.Rate)}
			if device.Direction == audio.Input {
				row[0] = lang.Text("microphone")
			}
			if device.Default {
				row = append(row, lang.Text("(default)"))
			}
			rows = append(rows, row)
		}
		return printTable(os.Stdout, rows)
	}
}

func describeDevices(found []audio.Device) []soundDevice {
	kinds := map[audio.Direction]string{audio.Input: "microphone", audio.Output: "speaker"}
	described := make([]soundDevice, len(found))
	for i, device := range found {
		described[i] = soundDevice{kinds[device.Direction], device.Name, device.Rate, device.Default}
	}
	return described
}
