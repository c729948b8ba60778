package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"time"

	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
	"qwenaudio/internal/footprint"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/logging"
	"qwenaudio/internal/onboard"
	"qwenaudio/session/local"
	"qwenaudio/tui"
	"qwenaudio/tui/remote"
	"qwenaudio/tui/theme"
)

func tuiCommand(flags *pflag.FlagSet) action {
	var where connectionFlags
	where.define(flags)
	takeover := flags.Bool("takeover", false, "take the voice from another client at once")
	var chosen settingFlags
	chosen.add(flags, config.AudioMode, "audio-mode", "open hands-free; `MODE` is half, full or auto")
	return func(ctx context.Context, _ []string) error {
		settings, err := openConfig()
		if err != nil {
			return err
		}
		if err := chosen.apply(settings); err != nil {
			return err
		}
		c, err := where.resolve(settings)
		if err != nil {
			return err
		}
		if !isTerminal(os.Stdin) || !isTerminal(os.Stdout) {
			return errors.New("there is no terminal to draw on: in a script, use `qwenaudio ask`")
		}
		c.hello.Takeover = *takeover
		first := screen{settings: settings, connection: c}
		if c.gateway.IsPrivate() {
			first.firstRun, first.notes = where.session == "" && onboard.Due(settings), nodeNotes(settings)
		}
		return runScreens(ctx, first)
	}
}

// A screen is one run of the TUI.
type screen struct {
	connection
	settings *config.Config
	firstRun bool
	notes    []string
	draft    string
}

// runScreens shows the screen, and again after each restart.
func runScreens(ctx context.Context, s screen) error {
	footprint.Shrink()
	for {
		err := s.run(ctx)
		restart, ok := errors.AsType[tui.Restart](err)
		if !ok {
			return err
		}
		if s, err = s.restarted(ctx, restart); err != nil {
			return err
		}
	}
}

// restarted is the screen that goes on with a conversation, under the settings as they are now.
func (s screen) restarted(ctx context.Context, restart tui.Restart) (screen, error) {
	next := screen{settings: checkUses(s.settings.Reload()), notes: []string{wordsOfHome().Restarted}, draft: restart.Draft}
	next.settings.Values.ExportNetwork()
	if s.hangUp != nil {
		s.hangUp()
	}
	var err error
	if next.connection, err = (&connectionFlags{session: restart.SessionID, url: s.url}).resolve(next.settings); err != nil || !next.gateway.IsPrivate() {
		return next, err
	}
	if err := stopIfIdle(ctx, next.gateway); err != nil {
		next.notes = []string{fmt.Sprintf(wordsOfHome().Stayed, lang.Text(err.Error()))}
	}
	return next, nil
}

// stopIfIdle allows the gateway a moment to notice that we have left it. It ends nobody's task or conversation.
func stopIfIdle(ctx context.Context, gateway *client.Gateway) (err error) {
	for range 20 {
		if err = gateway.Stop(ctx, true); !inUse(err) {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	if errors.Is(err, client.ErrNotRunning) {
		return nil
	}
	return err
}

func (s screen) run(ctx context.Context) error {
	s.hello.VoiceEnabled = true
	log := newLog("tui", s.settings.Values, nil)
	restore, err := divertStderr(log)
	if err != nil {
		return err
	}
	defer restore()
	home := screenHome{s.settings, s.gateway, newDevices(s.settings.Values)}
	defer home.devices.Close()
	options := screenOptions(s.connection, s.settings, home, log)
	options.FirstRun, options.Notes, options.Draft = s.firstRun, s.notes, s.draft
	if hotkeys, err := remote.Listen(s.settings.Dirs, s.hello.Locale); err != nil {
		log.Warn("hotkeys.unavailable", "message", err)
	} else {
		defer hotkeys.Close()
		options.Hotkeys = hotkeys
	}
	return tui.Run(ctx, options)
}

func screenOptions(c connection, settings *config.Config, home screenHome, log *slog.Logger) tui.Options {
	values := settings.Values
	options := tui.Options{
		Dial: func(ctx context.Context, sessionID string) (tui.Link, error) {
			link, err := c.gateway.Dial(ctx, sessionID)
			if err != nil {
				log.Warn("gateway.unreachable", "message", err)
				return nil, err
			}
			return link, nil
		},
		SessionID: c.sessionID, NewSessionID: newSessionID, Hello: c.hello, Devices: home.devices, Gateway: c.gateway,
		Language: c.hello.Locale, Directory: cmp.Or(c.gateway.Place, theme.Path(c.hello.WorkingDirectory)),
		TalkMode: values.Get(config.TalkMode), AudioMode: values.Get(config.AudioMode), Keys: values.Get(config.Keys),
		Config: settings, Home: home,
		Reconfigure: func(changed *config.Config) tui.Options {
			next := c
			next.hello.Takeover = false
			if c.gateway.IsPrivate() {
				next.hello.Settings, next.hello.Environment = changed.Values, changed.Environment
				c.gateway.SetWorld(next.hello.World)
			}
			changed.Values.ExportNetwork()
			home.TryDevices(changed.Values)
			return screenOptions(next, changed, home, log)
		},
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
