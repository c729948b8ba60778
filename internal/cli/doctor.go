package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/doctor"
	"qwenaudio/internal/gateway"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
)

const (
	quickLimit = 5 * time.Second
	// toolsLimit is above the longest wait that a server's config may ask for.
	toolsLimit = 35 * time.Second
	shownTurns = 5
)

type doctorReport struct {
	OK       bool             `json:"ok"`
	Findings []doctor.Finding `json:"findings"`
}

func doctorCommand(flags *pflag.FlagSet) action {
	turns := flags.Bool("turn", false, "draw where the time of the last turns went, or that of the turn whose id is TURN")
	asJSON := flags.Bool("json", false, "print JSON")
	return func(ctx context.Context, operands []string) error {
		if len(operands) > 1 || len(operands) == 1 && !*turns {
			return wrongCallf("the one operand is a turn's id, after --turn")
		}
		settings, err := readConfig()
		if err != nil {
			return err
		}
		if *turns {
			return showTurns(settings, strings.Join(operands, ""), *asJSON)
		}
		report := examine(ctx, settings, *asJSON)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case *asJSON:
			err = printJSON(report)
		case report.OK:
			lang.Printf("\nNo fault was found.\n")
		}
		if err == nil && !report.OK {
			return errReported
		}
		return err
	}
}

func examine(ctx context.Context, settings *config.Config, quietly bool) doctorReport {
	if restore, err := divertStderr(slog.New(slog.DiscardHandler)); err == nil {
		defer restore()
	}
	settings.Values.ExportNetwork()
	report := doctorReport{OK: true}
	take := func(findings []doctor.Finding) {
		report.Findings = append(report.Findings, findings...)
		report.OK = report.OK && !slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Status == doctor.Fault })
		if !quietly {
			printDiagnosis(findings)
		}
	}
	doctor.Run(ctx, checks(settings), take)
	return report
}

// checks begin with the terminal, since nothing may be printed while that one has it in raw mode.
func checks(settings *config.Config) []doctor.Check {
	type findings = []doctor.Finding
	check := func(name string, limit time.Duration, look func(context.Context) findings) doctor.Check {
		return doctor.Check{Name: name, Limit: limit, Look: look}
	}
	self, _ := os.Executable()
	here := []doctor.Check{
		check("terminal", 2*time.Second, func(ctx context.Context) findings { return doctor.Terminal(ctx, os.Stdin, os.Stdout) }),
		check("settings", quickLimit, func(context.Context) findings { return doctor.Settings(settings) }),
		check("files", quickLimit, func(context.Context) findings { return doctor.Permissions(settings) }),
		check("path", quickLimit, func(context.Context) findings { return doctor.Path(os.Getenv("PATH"), self) }),
		check("devices", 2*quickLimit, func(ctx context.Context) findings {
			devices := newDevices(settings.Values)
			defer devices.Close()
			return doctor.Devices(ctx, devices)
		}),
	}
	if remote, err := reach(settings, ""); err != nil || !remote.IsPrivate() {
		return append(here, check("gateway", 2*quickLimit, func(ctx context.Context) findings { return doctor.RemoteGateway(ctx, remote, err) }))
	}
	return append(here,
		check("gateway", 2*quickLimit, func(ctx context.Context) findings {
			return doctor.PrivateGateway(ctx, settings.Dirs, gateway.Rival(ctx, settings.Dirs))
		}),
		check("models", quickLimit, func(context.Context) findings { return doctor.Models(settings.Values, config.Locale()) }),
		check("backend", quickLimit, func(context.Context) findings { return doctor.Backend(settings) }),
		check("provider", doctor.ConnectLimit, func(ctx context.Context) findings { return doctor.Provider(ctx, settings.Values) }),
		check("tools", toolsLimit, func(ctx context.Context) findings { return doctor.Tools(ctx, settings) }),
	)
}

func printDiagnosis(findings []doctor.Finding) {
	const indent = "                 "
	for _, finding := range findings {
		status := string(finding.Status)
		if finding.Status == doctor.Fault {
			status = "FAULT"
		}
		summary, fix := finding.Words()
		fmt.Printf("%s  %s  %s\n", theme.Pad(lang.Text(status), 5), theme.Pad(lang.Text(finding.Check), 8), plain.Line(summary))
		if fix != "" {
			fmt.Printf("%s→ %s\n", indent, strings.ReplaceAll(plain.Text(fix), "\n", "\n  "+indent))
		}
	}
}

func showTurns(settings *config.Config, id string, asJSON bool) error {
	turns, err := doctor.Turns(logDir(settings), id, shownTurns)
	switch {
	case err != nil:
		return err
	case len(turns) == 0 && id != "":
		return fmt.Errorf("the gateway's log has no turn %q: `qwenaudio doctor --turn` shows the last ones", id)
	case asJSON:
		return printJSON(turns)
	case len(turns) == 0:
		return errors.New("the gateway's log has no turn yet: turns are logged on the gateway's machine, at the level info")
	}
	var drawn []string
	for _, turn := range turns {
		drawn = append(drawn, strings.Join(turn.Waterfall(), "\n"))
	}
	_, err = fmt.Println(strings.Join(drawn, "\n\n"))
	return err
}
