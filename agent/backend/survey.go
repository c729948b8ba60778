package backend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"qwenaudio/config"
	"qwenaudio/internal/api"
)

// A Status is what can be told of an agent without running it.
type Status struct {
	api.Agent
	Backend     string `json:"backend"`
	Profile     bool   `json:"profile,omitempty"`
	Path        string `json:"path,omitempty"`
	Version     string `json:"version,omitempty"`
	Model       string `json:"model,omitempty"`
	Provisioned bool   `json:"provisioned,omitempty"`
	// Login is the command that sets its model and key.
	Login string   `json:"login,omitempty"`
	Notes []string `json:"notes,omitempty"`
}

// Survey describes every backend and profile, and the default agent even if there is no such thing.
func Survey(w World) []Status {
	names := append(IDs(), profileNames(w)...)
	if chosen := w.Settings.Get(config.Backend); chosen != "" && !w.Off() {
		names = append(names, chosen)
	}
	var statuses []Status
	for _, name := range names {
		status := Describe(w, name)
		if !slices.ContainsFunc(statuses, func(other Status) bool { return other.Name == status.Name }) {
			statuses = append(statuses, status)
		}
	}
	return statuses
}

// Describe is the status of one agent.
func Describe(w World, name string) Status {
	a, err := resolve(w, name)
	chosen, _ := profileNamed(w, w.Settings.Get(config.Backend))
	status := Status{
		Agent:   api.Agent{Name: a.Name, Label: a.Label, Mode: a.Mode, Default: a.Name == chosen.name, Ready: err == nil},
		Backend: a.Backend, Profile: slices.Contains(profileNames(w), a.Name), Model: a.Model, Provisioned: a.Provisioned,
	}
	if err != nil {
		status.Problem = err.Error()
		return status
	}
	status.Path, status.Version, status.Notes = cmp.Or(a.program.path, a.command[0]), a.program.version, a.notes()
	status.Login = a.loginCommand()
	return status
}

func (a Agent) notes() (notes []string) {
	if a.Provisioned {
		notes = append(notes, "set up by us with Bailian's "+a.bailianModel())
	}
	for _, missing := range a.downloads {
		notes = append(notes, fmt.Sprintf("its first task downloads %s from npm", missing.Package))
	}
	switch {
	case a.entry.NeverAsks:
		notes = append(notes, "it never asks for permission")
	case a.Mode == askCommandsMode:
		notes = append(notes, "it asks before commands, but cannot ask before it edits files")
	case a.wantedMode == config.AskMode && a.Mode != config.AskMode:
		notes = append(notes, "we cannot turn on its asking: its own settings decide")
	}
	return notes
}

// ResumeCommand is the shell command that opens a session in the agent's own CLI, or empty if there is none.
func (a Agent) ResumeCommand(sessionID, dir string) string {
	if a.entry == nil || a.entry.Resume == nil || sessionID == "" {
		return ""
	}
	words := slices.Concat([]string{a.programName()}, a.entry.Resume, []string{sessionID})
	if a.Provisioned {
		words = slices.Concat([]string{"env"}, a.ownFiles().list(), words)
	}
	if a.Provisioned && a.Backend == openClaw { // its gateway runs only while we need it
		words = append(words, "--local")
	}
	return shellquote.Join("cd", dir) + " && " + shellquote.Join(words...)
}

// loginCommand is the shell command with which the user signs in to the agent, or chooses its model.
func (a Agent) loginCommand() string {
	if a.Backend == generic || a.Provisioned {
		return ""
	}
	return strings.Join(append([]string{shellquote.Join(a.programName())}, a.entry.Login...), " ")
}

// programName is the CLI as the user would type it.
func (a Agent) programName() string {
	if name := a.entry.Program.Command; a.program.path == "" || a.program.path == a.world.lookPath(name) {
		return name
	}
	return a.program.path
}
