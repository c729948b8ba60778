package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"os"

	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/logging"
	"qwenaudio/internal/models"
	"qwenaudio/tui"
)

// readConfig reads the settings, problems and all.
func readConfig() (*config.Config, error) {
	dirs, err := config.FindDirs()
	if err != nil {
		return nil, err
	}
	settings := config.Load(dirs, config.Checkout())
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
func openConfig() (*config.Config, error) {
	settings, err := readConfig()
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

func configPathCommand(*pflag.FlagSet) action {
	return func(context.Context, []string) error {
		settings, err := readConfig()
		if err != nil {
			return err
		}
		if err := settings.CreateFiles(); err != nil {
			complain(err.Error())
		}
		_, err = fmt.Println(settings.Dirs.File())
		return err
	}
}

type shownSetting struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Source string `json:"source"`
}

func configShowCommand(flags *pflag.FlagSet) action {
	asJSON := flags.Bool("json", false, "print JSON")
	return func(context.Context, []string) error {
		settings, err := readConfig()
		if err != nil {
			return err
		}
		for _, warning := range settings.Warnings {
			complain(warning)
		}
		if err := errors.Join(settings.Err(), settings.PortProblem); err != nil {
			complain(err.Error())
		}
		var shown []shownSetting
		rows := [][]string{{"SETTING", "VALUE", "FROM"}}
		for setting := range config.All {
			row := show(settings, setting)
			shown, rows = append(shown, row), append(rows, []string{row.Name, row.Value, row.Source})
		}
		if *asJSON {
			return printJSON(shown)
		}
		return printTable(os.Stdout, rows)
	}
}

func show(settings *config.Config, setting *config.Setting) shownSetting {
	shown := shownSetting{Name: setting.Name, Value: settings.Values.Get(setting), Source: "default"}
	if source, ok := settings.Sources[setting]; ok && settings.Values[setting.Name] != "" {
		shown.Source = source.String()
	}
	switch address, err := url.Parse(shown.Value); {
	case setting == config.Provider:
		shown.Value = settings.Values.Provider()
	case setting.Secret && shown.Value != "":
		shown.Value = "********"
	case err == nil && address.Host != "" && (address.User != nil || address.RawQuery != ""):
		shown.Value = address.Scheme + "://" + address.Host + address.Path + " (credentials hidden)"
	}
	return shown
}
