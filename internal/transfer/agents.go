package transfer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"qwenaudio/agent/backend"
	"qwenaudio/config"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/textfile"
	"qwenaudio/memory"
)

const maxNameBytes = 100

// A profile is one of this machine's.
type profile struct {
	text      string
	powers    backend.Powers
	problem   error
	hasSecret bool
}

func (h home) readProfile(path string) (profile, error) {
	text, err := textfile.Read(path)
	p := profile{text: textfile.Unix(text)}
	p.powers, p.problem = backend.CheckProfile(p.text)
	_, secret := h.secrets.sift(p.text)
	p.hasSecret = secret != "" || h.secrets.inValue(p.powers.Command)
	return p, err
}

func (e *exporter) agents() map[string]string {
	files, taken := backend.ProfileFiles(e.Dirs), map[string]string{}
	for _, name := range picked(e.pick, agentsSection, files) {
		switch p, err := e.readProfile(files[name]); {
		case err != nil:
			e.errs = append(e.errs, err)
		case p.problem != nil:
			e.notef("agents/%s is left out: %v", name, p.problem)
		case p.hasSecret:
			e.notef("agents/%s is left out: it may hold a secret", name)
		default:
			taken[name] = p.text
		}
	}
	return taken
}

func (p *planner) agent(name, text string) (Change, error) {
	if name == "" || len(name) > maxNameBytes || name[0] == '.' || plain.Line(name) != name || strings.ContainsAny(name, `/\`) {
		return Change{}, errors.New("a profile's name must be a plain file name")
	}
	text = textfile.Unix(text)
	powers, err := backend.CheckProfile(text)
	if err != nil {
		return Change{}, err
	}
	var old profile
	file, present := name+".md", false
	for local, path := range backend.ProfileFiles(p.Dirs) {
		if strings.EqualFold(local, name) { // as they are to an agent's name, and to some disks
			file, present = filepath.Base(path), true
			old, err = p.readProfile(path)
		}
	}
	change := newChange(agentsSection, name, present, old.text == text)
	switch {
	case err != nil || !change.Writes():
		return change, err
	case old.hasSecret:
		return change.kept(), nil
	}
	change.Details = diffLines(old.text, text)
	change.comparePowers(old.powers, powers)
	if powers.Command != "" && powers.Command != old.powers.Command {
		change.Receives = p.forwarded()
	}
	change.write = func(_ context.Context, to Target) error {
		return writeText(filepath.Join(to.Dirs.Data, "agents", file), text)
	}
	return change, nil
}

// checkDefaultAgent refuses a new default that is neither a backend, a profile here, nor one of those that come with it.
func (p *planner) checkDefaultAgent(incoming []string) {
	name := p.settings[config.Backend.Name]
	if name == "" {
		return
	}
	world := backend.World{Settings: maps.Clone(p.Values), Dirs: p.Dirs}
	maps.Copy(world.Settings, p.settings)
	if err := backend.CheckName(world, name, incoming); err != nil {
		p.errs = append(p.errs, fmt.Errorf("%s/%s: %w", settingsSection, config.Backend.Name, err))
	}
}

func (c *Change) comparePowers(from, to backend.Powers) {
	for _, field := range []struct{ kind, name, from, to string }{
		{CommandAlert, "backend", from.Backend, to.Backend}, {CommandAlert, "command", from.Command, to.Command},
		{PermissionAlert, "permissions", from.Permissions, to.Permissions}, {PermissionAlert, "workspace", from.Workspace, to.Workspace},
	} {
		if field.from != field.to {
			c.alertf(field.kind, "%s: %s", field.name, transition(field.from, field.to))
		}
	}
}

// diffLines is a unified diff without the files' names.
func diffLines(before, after string) []string {
	lines := strings.Split(strings.TrimSuffix(memory.Diff("", before, after), "\n"), "\n")
	return lines[min(2, len(lines)):]
}
