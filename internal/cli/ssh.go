package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/client"
	"qwenaudio/internal/tunnel"
	"qwenaudio/tui/theme"
)

func sshCommand(flags *pflag.FlagSet) action {
	program := flags.String("program", "", "run the qwenaudio at `PATH` there")
	talk := tuiCommand(flags)
	_ = flags.MarkHidden("url") // the operand sets it
	return func(ctx context.Context, operands []string) error {
		if len(operands) != 1 || flags.Changed("url") {
			return wrongCallf("name one machine, as [USER@]HOST[:DIR]")
		}
		target, err := tunnel.Parse(operands[0])
		if err != nil {
			return wrongCall{err}
		}
		assistant, _ := flags.GetString("assistant") // every command has it
		target.Program, target.Assistant = cmp.Or(*program, target.Program), cmp.Or(assistant, target.Assistant)
		if err := flags.Set("url", target.String()); err != nil {
			return err
		}
		return talk(ctx, nil)
	}
}

// sshRoute connects at once, while ssh can still have the terminal for its prompts.
func sshRoute(settings *config.Config, url string) (route, error) {
	target, err := tunnel.Parse(url)
	if err != nil {
		return route{}, wrongCall{err}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	here := ourPlace()
	link, err := tunnel.Open(ctx, target, tunnel.Request{TimeZone: here.TimeZone, Locale: here.Locale, Flags: agentFlags(settings)}, os.Stderr)
	if err != nil {
		return route{}, err
	}
	gateway := client.Through(target.Host+":"+link.Directory, link.Dial)
	gateway.World = here
	return route{gateway, func() string { return link.Latest }, link.HangUp}, nil
}

// openBridge stands where a client would that the user had started in the request's directory.
func openBridge(request tunnel.Request) (_ *client.Gateway, greeting tunnel.Greeting, err error) {
	if request.Assistant != "" {
		if err := config.UseAssistant(request.Assistant); err != nil {
			return nil, greeting, err
		}
	}
	directory := filepath.Clean(request.Directory)
	if !filepath.IsAbs(directory) {
		home, _ := os.UserHomeDir()
		directory, _ = filepath.Abs(filepath.Join(home, directory)) // if that fails, so does entering it
	}
	if err := os.Chdir(directory); err != nil {
		return nil, greeting, fmt.Errorf("cannot enter %s: %w", theme.Path(directory), errors.Unwrap(err))
	}
	_ = os.Setenv("PWD", directory)
	settings, err := openConfig()
	if err != nil {
		return nil, greeting, err
	}
	for name, value := range request.Flags {
		if setting := config.Find(name); setting != nil {
			settings.Override(config.Flag{Setting: setting, Name: name, Value: value})
		}
	}
	private := privateRoute(settings)
	private.gateway.World.TimeZone, private.gateway.World.Locale = request.TimeZone, request.Locale
	return private.gateway, tunnel.Greeting{Directory: theme.Path(directory), Latest: private.latest()}, settings.Err()
}
