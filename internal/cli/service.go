package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/client"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/service"
)

// serviceStartLimit is how long a service may take to answer.
const serviceStartLimit = 30 * time.Second

func gatewayCommands() []command {
	return []command{
		{"gateway run", "", "Run the gateway in the foreground, on HOST:PORT", gatewayRunCommand},
		{"gateway status", "", "Say whether the gateway is running, and how", gatewayStatusCommand},
		{"gateway stop", "", "Stop the gateway and unload its models", gatewayStopCommand},
		{"gateway install", "", "Keep it running as a service, from now and at each login", gatewayInstallCommand},
		{"gateway start", "", "Start the service", gatewayStartCommand},
		{"gateway restart", "", "Restart the service, as after an upgrade or a change of settings", gatewayRestartCommand},
		{"gateway uninstall", "", "Stop the service and remove it", gatewayUninstallCommand},
	}
}

// A steward looks after the gateway of one runtime directory.
type steward struct {
	service service.Service
	gateway *client.Gateway
	asJSON  bool
}

func stewardCommand(flags *pflag.FlagSet, run func(steward, context.Context) error) action {
	asJSON := flags.Bool("json", false, "print its state as JSON")
	return func(ctx context.Context, _ []string) error {
		dirs, err := config.FindDirs()
		if err != nil {
			return err
		}
		return run(steward{service.For(dirs), client.Private(dirs), *asJSON}, ctx)
	}
}

// done says what was done, or prints the state that it led to.
func (s steward) done(ctx context.Context, format string, args ...any) error {
	if !s.asJSON {
		_, err := fmt.Println(plain.Line(lang.Sprintf(format, args...)))
		return err
	}
	state, err := s.state(ctx)
	if err != nil {
		return err
	}
	return printJSON(state)
}

func gatewayInstallCommand(flags *pflag.FlagSet) action {
	trustLoopback := flags.Bool("trust-loopback", false, trustLoopbackHelp)
	replace := flags.Bool("replace-node", false, "stop the Node edition's service, and set its file aside")
	return stewardCommand(flags, func(s steward, ctx context.Context) error {
		settings, err := openConfig()
		if err != nil {
			return err
		}
		s.service = service.For(settings.Dirs) // which exist by now, so links to them can be followed
		node := s.service.NodeService()
		if node != "" && !*replace && !confirm(ctx, "The Node edition's service uses this directory. Stop it, and set its file aside?") {
			return fmt.Errorf("the Node edition's service (%s) uses this directory: add --replace-node, or set QWAUDIO_CONFIG_DIR to another", node)
		}
		args := []string{"gateway", "--service"}
		if *trustLoopback {
			args = append(args, "--trust-loopback")
		}
		if err := s.service.Install(ctx, args...); err != nil {
			return err
		}
		lang.Fprintf(os.Stderr, "Installed %s\n", plain.Line(s.service.Path))
		if node != "" {
			kept, err := s.service.RetireNodeService(ctx)
			if err != nil {
				return err
			}
			lang.Fprintf(os.Stderr, "The Node edition's service is kept as %s\n", plain.Line(kept))
		}
		warnOfShellSettings(settings)
		return s.restart(ctx)
	})
}

// warnOfShellSettings names the settings that a service will lack, since its file takes none.
func warnOfShellSettings(settings *config.Config) {
	var names []string
	for _, source := range settings.Sources {
		if source.Layer == config.EnvironmentLayer {
			names = append(names, source.Key)
		}
	}
	if slices.Sort(names); len(names) > 0 {
		complain(fmt.Sprintf("the service does not get these from your shell, so store any that it needs with `qwenaudio config set`: %s",
			strings.Join(slices.Compact(names), ", ")))
	}
}

func gatewayStartCommand(flags *pflag.FlagSet) action { return stewardCommand(flags, steward.start) }

func gatewayRestartCommand(flags *pflag.FlagSet) action {
	return stewardCommand(flags, steward.restart)
}

func (s steward) restart(ctx context.Context) error {
	if s.service.Installed() {
		if err := s.service.Stop(ctx); err != nil {
			return err
		}
	}
	return s.start(ctx)
}

// start waits until the service answers. One that cannot is stopped, rather than left to fail every few seconds.
func (s steward) start(ctx context.Context) error {
	if !s.service.Installed() {
		return service.ErrNotInstalled
	}
	if err := s.service.Start(ctx); err != nil {
		return err
	}
	for deadline := time.Now().Add(serviceStartLimit); ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		state, _ := s.state(ctx) // a gateway that is leaving answers anyhow
		switch {
		case state.How == asService:
			return s.done(ctx, "The service is running on %s.", state.Origin)
		case state.Service.Failure != "" || time.Now().After(deadline):
			reason := cmp.Or(state.Service.Failure, "it does not answer")
			return errors.Join(fmt.Errorf("the service did not start: %s\nwhen that is put right, run `qwenaudio gateway start`", reason), s.service.Stop(ctx))
		case state.Running && state.Service.PID != 0 && inUse(s.gateway.Stop(ctx, true)):
			if state, _ = s.state(ctx); state.Running && state.How != asService { // or it was the service that refused
				return s.done(ctx, "The service has started, and takes over when the gateway that is in use (pid %d) is free.", state.PID)
			}
		}
	}
	return ctx.Err()
}

// inUse reports that a gateway refused to make way.
func inUse(err error) bool { return client.Status(err) == http.StatusConflict }

func gatewayUninstallCommand(flags *pflag.FlagSet) action {
	return stewardCommand(flags, func(s steward, ctx context.Context) error {
		if !s.service.Installed() {
			return s.done(ctx, "No service is installed.")
		}
		if err := s.service.Uninstall(ctx); err != nil {
			return err
		}
		return s.done(ctx, "The service is removed. Your settings, memory and tasks are kept.")
	})
}

func gatewayStopCommand(flags *pflag.FlagSet) action {
	return stewardCommand(flags, func(s steward, ctx context.Context) error {
		served := s.service.PID(ctx) != 0
		if s.service.Installed() { // with no process, it may still be about to start again
			if err := s.service.Stop(ctx); err != nil {
				complain(err.Error())
				served = false
			}
		}
		switch err := s.gateway.Stop(ctx, false); {
		case err != nil && !errors.Is(err, client.ErrNotRunning):
			return err
		case served:
			return s.done(ctx, "The service has stopped, until `qwenaudio gateway start` or your next login.")
		case err != nil:
			return s.done(ctx, "The gateway is not running.")
		}
		return s.done(ctx, "The gateway has stopped.")
	})
}
