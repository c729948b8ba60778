package cli

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"os"
	"runtime/debug"

	"github.com/spf13/pflag"

	"qwenaudio/audio"
	"qwenaudio/audio/portaudio"
	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/logging"
	"qwenaudio/session/local"
	"qwenaudio/tui"
	"qwenaudio/tui/theme"
)

func tuiCommand(flags *pflag.FlagSet) action {
	var where connectionFlags
	where.define(flags)
	takeover := flags.Bool("takeover", false, "take the voice from another client at once")
	return func(ctx context.Context, _ []string) error {
		settings, err := openConfig()
		if err != nil {
			return err
		}
		c, err := where.resolve(settings)
		if err != nil {
			return err
		}
		if !isTerminal(os.Stdin) || !isTerminal(os.Stdout) {
			return errors.New("there is no terminal to draw on: in a script, use `qwenaudio ask`")
		}
		c.hello.VoiceEnabled, c.hello.Takeover = true, *takeover
		log := newLog("tui", settings.Values, nil)
		restore, err := divertStderr(log)
		if err != nil {
			return err
		}
		defer restore()
		devices := newDevices(settings.Values)
		defer devices.Close()
		return tui.Run(ctx, screenOptions(c, settings.Values, devices, log))
	}
}

func screenOptions(c connection, values config.Values, devices *audio.Devices, log *slog.Logger) tui.Options {
	options := tui.Options{
		Dial: func(ctx context.Context, sessionID string) (tui.Link, error) {
			link, err := c.gateway.Dial(ctx, sessionID)
			if err != nil {
				log.Warn("gateway.unreachable", "message", err)
				return nil, err
			}
			return link, nil
		},
		SessionID: c.sessionID, NewSessionID: newSessionID, Hello: c.hello, Devices: devices, Gateway: c.gateway,
		Language: c.hello.Locale, Directory: theme.Path(c.hello.WorkingDirectory),
		TalkMode: values.Get(config.TalkMode), Keys: values.Get(config.Keys),
	}
	if c.gateway.IsPrivate() {
		options.Models = local.Store(values, logging.Lines(log, "installer.output"))
		options.Choice, options.Prompt = local.Choice(values, c.hello.Locale), systemPrompt(values)
		options.UseSet = func(set string) api.Hello {
			hello := c.hello
			hello.Settings = maps.Clone(hello.Settings)
			hello.Settings[config.LocalModels.Name] = set
			return hello
		}
	}
	return options
}

// divertStderr sends what sound libraries write to the log instead of the screen. A crash is still reported there.
func divertStderr(log *slog.Logger) (restore func(), err error) {
	output, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	original, undo, err := portaudio.RedirectStderr(input)
	if err != nil {
		return nil, err
	}
	_ = debug.SetCrashOutput(original, debug.CrashOptions{})
	go io.Copy(logging.Lines(log, "native.output"), output) //nolint:errcheck // ends with the pipe
	return func() {
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{})
		undo()
	}, nil
}

func withTilde(path string) string { return theme.Path(path) }
