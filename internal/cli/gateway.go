package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/client"
	"qwenaudio/internal/gateway"
	"qwenaudio/internal/safefile"
)

func gatewayRunCommand(flags *pflag.FlagSet) action {
	onDemand := flags.Bool("on-demand", false, "open no port, and leave when idle")
	_ = flags.MarkHidden("on-demand") // only our own clients pass it
	trustLoopback := flags.Bool("trust-loopback", false, "admit programs on this machine that send no token, whichever user runs them")
	var given settingFlags
	given.addBackend(flags)
	return func(ctx context.Context, _ []string) error {
		ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
		if *onDemand {
			return runOnDemand(ctx)
		}
		return runInForeground(ctx, given, *trustLoopback)
	}
}

// runOnDemand minds no bad setting: its clients have checked, and bring their own.
func runOnDemand(ctx context.Context) error {
	settings, err := readConfig()
	if err != nil {
		return err
	}
	_ = os.Chdir("/") // so as not to pin the first client's directory
	if crashes, err := os.OpenFile(filepath.Join(settings.Dirs.Run(), "crash.txt"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, safefile.FileMode); err == nil {
		_ = debug.SetCrashOutput(crashes, debug.CrashOptions{})
		crashes.Close()
	}
	return gateway.Run(ctx, gateway.Options{Config: settings, Log: newLog("gateway", settings.Values, nil), OnDemand: true})
}

func runInForeground(ctx context.Context, given settingFlags, trustLoopback bool) error {
	settings, err := openConfig()
	if err == nil {
		err = cmp.Or(settings.PortProblem, given.apply(settings))
	}
	if err != nil {
		return err
	}
	options := gateway.Options{Config: settings, Log: newLog("gateway", settings.Values, os.Stderr), TrustLoopback: trustLoopback}
	options.Ready = func(origin string) {
		fmt.Println("The gateway is listening on", origin)
		sayWhoIsAdmitted(settings, trustLoopback)
	}
	// A client may launch another on-demand gateway just as we retire one.
	for range 20 {
		if err := client.Private(settings.Dirs).Stop(ctx, true); err != nil && !errors.Is(err, client.ErrNotRunning) {
			return err
		}
		if err := gateway.Run(ctx, options); !errors.Is(err, gateway.ErrTaken) {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
	return errors.New("another gateway holds " + settings.Dirs.Runtime + ", but does not answer")
}

func gatewayStatusCommand(flags *pflag.FlagSet) action {
	asJSON := flags.Bool("json", false, "print its health as JSON")
	return func(ctx context.Context, _ []string) error {
		dirs, err := config.FindDirs()
		if err != nil {
			return err
		}
		health, err := client.Private(dirs).Health(ctx)
		switch {
		case errors.Is(err, client.ErrNotRunning) && !*asJSON:
			fmt.Println("The gateway is not running.")
			return errReported
		case err != nil:
			return err
		case *asJSON:
			return printJSON(health)
		}
		how, models := "in the foreground", "not loaded"
		if health.OnDemand {
			how = "on demand"
		}
		if health.ModelsLoaded {
			models = "loaded"
		}
		fmt.Printf("The gateway is running %s.\n", how)
		rows := [][]string{
			{"pid", fmt.Sprint(health.PID)},
			{"version", health.Build.Version},
			{"since", health.StartedAt.Local().Format(time.DateTime)},
			{"address", cmp.Or(health.Origin, "private socket only")},
			{"clients", fmt.Sprint(health.VoiceClients.Connected)},
			{"models", models},
		}
		for _, channel := range health.Channels {
			rows = append(rows, []string{channel.Name, cmp.Or(channel.Problem, channel.State)})
		}
		return printTable(os.Stdout, rows)
	}
}

func gatewayStopCommand(*pflag.FlagSet) action {
	return func(ctx context.Context, _ []string) error {
		dirs, err := config.FindDirs()
		if err != nil {
			return err
		}
		switch err := client.Private(dirs).Stop(ctx, false); {
		case errors.Is(err, client.ErrNotRunning):
			fmt.Println("The gateway is not running.")
		case err != nil:
			return err
		default:
			fmt.Println("The gateway has stopped.")
		}
		return nil
	}
}
