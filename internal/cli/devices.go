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

func devicesCommand(*pflag.FlagSet) action {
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
