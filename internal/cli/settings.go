package cli

import (
	"fmt"
	"io"
	"log/slog"

	"qwenaudio/config"
	"qwenaudio/internal/logging"
	"qwenaudio/internal/models"
	"qwenaudio/tui"
)

// readConfig reads the settings, problems and all.
func readConfig(flags ...config.Flag) (*config.Config, error) {
	dirs, err := config.FindDirs()
	if err != nil {
		return nil, err
	}
	settings := config.Load(dirs, config.Checkout(), flags...)
	for setting, check := range map[*config.Setting]func(string) error{config.Keys: tui.CheckKeys, config.LocalModels: models.CheckSet} {
		if value := settings.Values.Get(setting); value != "" {
			if err := check(value); err != nil {
				settings.Blame(setting, fmt.Errorf("is wrong: %w", err))
			}
		}
	}
	return settings, nil
}

// openConfig is for commands that act on the settings: it refuses bad ones, and creates the user's files.
func openConfig(flags ...config.Flag) (*config.Config, error) {
	settings, err := readConfig(flags...)
	if err != nil {
		return nil, err
	}
	for _, warning := range settings.Warnings {
		complain(warning)
	}
	if err := settings.Err(); err != nil {
		return nil, err
	}
	settings.Values.ExportNetwork()
	return settings, settings.CreateFiles()
}

func newLog(component string, values config.Values, console io.Writer) *slog.Logger {
	options := logging.Options{
		Level: values.Get(config.LogLevel), MaxBytes: values.Int(config.LogMaxBytes), MaxFiles: values.Int(config.LogMaxFiles),
		Secrets: values.Secrets(),
	}
	if values.On(config.LogFile) {
		options.Dir = values.Get(config.LogDir)
	}
	if values.On(config.LogConsole) {
		options.Console = console
	}
	return logging.New(component, options)
}
