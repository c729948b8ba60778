package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/client"
	"qwenaudio/internal/footprint"
	"qwenaudio/internal/gateway"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/safefile"
	"qwenaudio/internal/service"
	"qwenaudio/internal/tunnel"
)

const trustLoopbackHelp = "admit programs on this machine that send no token, whichever user runs them"

func gatewayRunCommand(flags *pflag.FlagSet) action {
	onDemand := flags.Bool("on-demand", false, "open no port, and leave when idle")
	served := flags.Bool("service", false, "wait for any other gateway to be free, and note a failure")
	bridged := flags.Bool("bridge", false, "serve `qwenaudio ssh` on standard input and output")
	for _, name := range []string{"on-demand", "service", "bridge"} {
		_ = flags.MarkHidden(name) // only we pass them
	}
	trustLoopback := flags.Bool("trust-loopback", false, trustLoopbackHelp)
	var given settingFlags
	given.addBackend(flags)
	return func(ctx context.Context, _ []string) error {
		ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
		footprint.Shrink()
		switch {
		case *onDemand:
			return runOnDemand(ctx)
		case *served:
			return runAsService(ctx, *trustLoopback)
		case *bridged:
			return tunnel.Serve(ctx, os.Stdin, os.Stdout, openBridge)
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

// runAsService takes no work from under a client. Told to end, it succeeds, so that it is not started again.
func runAsService(ctx context.Context, trustLoopback bool) error {
	dirs, err := config.FindDirs()
	if err != nil {
		return err
	}
	self := service.For(dirs)
	self.NoteFailure(nil)
	for err = runInForeground(ctx, nil, trustLoopback); inUse(err); err = runInForeground(ctx, nil, trustLoopback) {
		select {
		case <-time.After(2 * time.Second):
		case <-ctx.Done():
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	self.NoteFailure(err)
	return err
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
		lang.Printf("The gateway is listening on %s\n", origin)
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
