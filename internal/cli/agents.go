package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"qwenaudio/agent/backend"
	"qwenaudio/config"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
)

func agentCommands() []command {
	return []command{
		{"setup", "", "Show which coding agents are ready", setupCommand},
		{"install", "ID", "Install a coding agent", installCommand},
		{"skill list", "", "Show the agents' skills", skillListCommand},
		{"skill install", "SOURCE", "Give the agents skills from a repository or folder", skillInstallCommand},
		{"skill update", "", "Update the skills", skillUpdateCommand},
		{"skill remove", "NAME", "Take a skill from the agents", skillRemoveCommand},
	}
}

func worldOf(settings *config.Config) backend.World {
	return backend.World{Settings: settings.Values, Environment: settings.Environment, Dirs: settings.Dirs}
}

// agentWorld creates none of the user's files.
func agentWorld() (backend.World, error) {
	settings, err := readConfig()
	if err != nil {
		return backend.World{}, err
	}
	for _, warning := range settings.Warnings {
		complain(warning)
	}
	return worldOf(settings), settings.Err()
}

type setupReport struct {
	Selected string           `json:"selected"` // empty if none is
	Backends []backend.Status `json:"backends"`
}

func setupCommand(flags *pflag.FlagSet) action {
	name := flags.String("backend", "", "check this backend or profile alone")
	start := flags.Bool("start", false, "also start the selected agent and open a session, to check its sign-in and model")
	asJSON := flags.Bool("json", false, "print JSON")
	return func(ctx context.Context, _ []string) error {
		w, err := agentWorld()
		if err != nil {
			return err
		}
		if *name != "" {
			w.Settings[config.Backend.Name] = *name
		}
		report := setupReport{Backends: backend.Survey(w)}
		at := slices.IndexFunc(report.Backends, func(status backend.Status) bool { return status.Default })
		_, problem := backend.Choose(w, "")
		if at >= 0 {
			selected := &report.Backends[at]
			if report.Selected = selected.Name; problem == nil && *start {
				problem = tryAgent(ctx, w, selected)
			}
			if *name != "" {
				report.Backends = report.Backends[at : at+1]
			}
		}
		if *asJSON {
			err = printJSON(report)
		} else {
			err = printAgents(report.Backends)
		}
		if errors.Is(problem, backend.ErrNoneChosen) && !*start {
			complain(problem.Error())
			return err
		}
		return errors.Join(problem, err)
	}
}

func tryAgent(ctx context.Context, w backend.World, status *backend.Status) error {
	lang.Fprintf(os.Stderr, "Starting %s.\n", plain.Line(status.Label))
	pool := backend.NewPool(slog.New(slog.DiscardHandler))
	defer pool.Close()
	agent, err := backend.Choose(w, status.Name)
	if err == nil {
		_, err = pool.Open(ctx, agent, "", "")
	}
	if err != nil {
		status.Ready, status.Problem = false, err.Error()
		return err
	}
	*status = backend.Describe(w, status.Name) // it may have been downloaded
	status.Notes = append(status.Notes, "it opened a session")
	return nil
}

func printAgents(statuses []backend.Status) error {
	rows := [][]string{headings("AGENT", "NAME", "STATE", "MODE", "DETAILS")}
	for _, status := range statuses {
		state, mode, details := "-", "-", lang.Text(status.Problem)
		if status.Ready {
			state, mode = lang.Text("ready"), status.Mode
			details = strings.TrimSpace(status.Path + " " + status.Version)
			for _, note := range status.Notes {
				details += "; " + lang.Text(note)
			}
		}
		if status.Default {
			state = lang.Sprintf("%s, selected", strings.Replace(state, "-", lang.Text("not ready"), 1))
		}
		rows = append(rows, []string{status.Name, status.Label, state, mode, details})
	}
	return printTable(os.Stdout, rows)
}

func installCommand(flags *pflag.FlagSet) action {
	yes := flags.BoolP("yes", "y", false, "run its maker's install script, if it has one, without asking")
	asJSON := flags.Bool("json", false, "print JSON")
	return func(ctx context.Context, ids []string) error {
		if len(ids) != 1 {
			return wrongCallf("name one agent to install: %s", strings.Join(slices.DeleteFunc(backend.IDs(), func(id string) bool { return id == "acp" }), ", "))
		}
		w, err := agentWorld()
		if err != nil {
			return err
		}
		err = backend.Install(ctx, w, ids[0], os.Stderr, func(script string) bool {
			return *yes || confirm(ctx, "This downloads and runs "+script+". Go on?")
		})
		if errors.Is(err, backend.ErrDeclined) {
			return fmt.Errorf("%w: it comes by its maker's script, which --yes lets run", err)
		} else if err != nil {
			return err
		}
		status := backend.Describe(w, ids[0])
		switch {
		case !status.Ready:
			return errors.New(status.Problem)
		case *asJSON:
			return printJSON(status)
		}
		fmt.Println(plain.Line(lang.Sprintf("%s %s is installed, at %s", status.Label, status.Version, status.Path)))
		if status.Login != "" {
			lang.Printf("To set its model and key, run: %s\n", plain.Line(status.Login))
		}
		if !status.Default {
			lang.Printf("To give it your tasks, put %s=%s in %s\n", config.Backend.Name, status.Backend, plain.Line(w.Dirs.File()))
		}
		return nil
	}
}
