// Package backend finds, installs and runs the coding agents, and talks to them in ACP.
package backend

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"qwenaudio/config"
	"qwenaudio/internal/api"
)

// A World is the settings and variables under which an agent is chosen and run.
type World struct {
	Settings    config.Values
	Environment map[string]string
	Dirs        config.Dirs
}

// Off reports that the user wants no agent at all.
func (w World) Off() bool { return strings.EqualFold(w.Settings.Get(config.Backend), "none") }

// An Agent is a backend or a profile, as it would run in one world.
type Agent struct {
	Name    string // a backend's id or a profile's name
	Backend string
	Label   string
	// Mode is the permission mode that really applies, which may not be the one asked for.
	Mode string
	// Instructions are a profile's, for the start of each session.
	Instructions string
	// Workspace is for tasks that have no project.
	Workspace string
	// Model is set on each session, unless the agent is Provisioned: set up by us, with that model.
	Model       string
	Provisioned bool
	// Remote agents are reached by ssh, so their work does not show in this machine's files.
	Remote bool

	world           World
	entry           *entry
	wantedMode      string
	role            string
	remoteDirectory string   // where all its sessions work, if set
	program         location // the agent's own CLI
	command         []string // what speaks ACP
	downloads       []program
}

// ErrNoneChosen is in Choose's error when there is no default agent.
var ErrNoneChosen = errors.New("no coding agent is chosen")

// Choose returns the agent of that name, as people say it, or the default one for "". It runs nothing.
func Choose(w World, name string) (Agent, error) {
	if w.Off() {
		return Agent{}, fmt.Errorf("%w: %s is none", ErrNoneChosen, config.Backend.Name)
	}
	if name == "" && w.Settings.Get(config.Backend) == "" {
		return Agent{}, fmt.Errorf("%w. %s", ErrNoneChosen, offer(w))
	}
	return resolve(w, name)
}

// List returns the agents that are found here or set up, the default first. It runs nothing.
func List(w World) []api.Agent {
	if w.Off() {
		return nil
	}
	var agents []api.Agent
	for _, status := range Survey(w) {
		if status.Default {
			agents = slices.Insert(agents, 0, status.Agent)
		} else if status.Ready || status.Profile {
			agents = append(agents, status.Agent)
		}
	}
	return agents
}

func offer(w World) string {
	var names []string
	for _, agent := range List(w) {
		if agent.Ready {
			names = append(names, agent.Name)
		}
	}
	if len(names) == 0 {
		return "None was found on this machine: `qwenaudio install opencode` gets one, and `qwenaudio setup` lists the others"
	}
	return fmt.Sprintf("Found on this machine: %s. Name one for this task, or put %s=%s in %s",
		strings.Join(names, ", "), config.Backend.Name, names[0], w.Dirs.File())
}

// resolve returns as much of the agent as is known, even with an error.
func resolve(w World, name string) (Agent, error) {
	p, err := profileNamed(w, cmp.Or(name, w.Settings.Get(config.Backend)))
	if err != nil {
		return Agent{Name: p.name, Label: p.name}, err
	}
	e := entryNamed(p.Backend)
	a := Agent{Name: p.name, Backend: e.ID, Label: e.Label, Instructions: p.instructions, world: w, entry: e}
	if e.ID == generic {
		a.Label = w.Settings.Get(config.ACPLabel)
	}
	if p.name != e.ID {
		a.Label = fmt.Sprintf("%s (%s)", p.name, a.Label)
	}
	isDefault := e == defaultEntry(w)
	if a.role = w.Environment[e.Role]; isDefault {
		a.role = cmp.Or(w.Settings.Get(config.BackendRole), a.role)
	}
	if a.Model = cmp.Or(p.Model, w.Settings.Get(config.BackendModel)); strings.EqualFold(a.Model, "auto") {
		a.Model = ""
	}
	a.Provisioned = (isDefault || p.Model != "") && a.suitsBailian()
	a.chooseMode(cmp.Or(p.Permissions, w.Settings.Get(config.PermissionMode)))
	if e.ID == generic {
		err = a.findCommand(p.Command)
	} else {
		err = a.findPrograms()
	}
	a.chooseWorkspace(cmp.Or(p.Workspace, w.Environment[e.Workspace]))
	if a.Provisioned && w.Settings.Get(config.DashScopeKey) == "" {
		err = failf(codeConfig, "%s needs %s to be set up with Bailian's %s. To use it as you have set it up, unset %s",
			a.Label, config.DashScopeKey.Name, a.Model, config.BackendModel.Name)
	}
	return a, err
}

// askCommandsMode is all that `ask` comes to for an agent that cannot ask before it edits.
const askCommandsMode = "ask-commands"

func (a *Agent) chooseMode(wanted string) {
	if wanted == "" && a.Provisioned {
		wanted = config.AskMode
	}
	a.wantedMode = wanted
	switch {
	case a.entry.NeverAsks:
		a.Mode = config.FullMode
	case wanted == "", wanted == config.AskMode && a.entry.Ask == nil && !a.Provisioned:
		a.Mode = config.NativeMode
	case wanted == config.AskMode && a.Backend == openClaw:
		a.Mode = askCommandsMode
	default:
		a.Mode = wanted
	}
}

// switches are those of the agent's mode.
func (a Agent) switches() switches {
	switch {
	case a.Mode == config.FullMode:
		return a.entry.Full
	case a.Mode == config.AskMode && a.entry.Ask != nil:
		return *a.entry.Ask
	}
	return switches{}
}

func (a *Agent) chooseWorkspace(named string) {
	if a.Remote {
		a.remoteDirectory, named = named, ""
	}
	a.Workspace = a.world.path(cmp.Or(named, a.world.Dirs.Workspace()))
}

// path resolves a path that the user wrote. A relative one starts from the data directory, never the current one.
func (w World) path(written string) string {
	if rest, ok := strings.CutPrefix(written, "~/"); ok {
		return filepath.Join(w.Environment["HOME"], rest)
	}
	if filepath.IsAbs(written) {
		return filepath.Clean(written)
	}
	return filepath.Join(w.Dirs.Data, written)
}

// private is a path among the programs and files that we keep for the backends.
func (w World) private(elements ...string) string {
	return filepath.Join(w.Dirs.Runtime, "backends", filepath.Join(elements...))
}
