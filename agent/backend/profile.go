package backend

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"qwenaudio/config"
	"qwenaudio/internal/plain"
)

const (
	profileVersion  = 1
	maxProfileBytes = 64 << 10
)

// A profile is a file agents/NAME.md: settings as front matter, then instructions. A bare backend is a profile with neither.
type profile struct {
	Version     int
	Backend     string
	Model       string
	Permissions string
	Workspace   string
	Command     string
	// Unknown keys are refused: a misspelt "permissions" must not pass unseen.
	Unknown map[string]yaml.Node `yaml:",inline"`

	name         string
	instructions string
}

// ProfileFiles maps each profile's name to its file.
func ProfileFiles(dirs config.Dirs) map[string]string {
	dir := filepath.Join(dirs.Data, "agents")
	entries, _ := os.ReadDir(dir) // most users have none
	files := map[string]string{}
	for _, file := range entries {
		if extension := filepath.Ext(file.Name()); strings.EqualFold(extension, ".md") && file.Name()[0] != '.' {
			files[strings.TrimSuffix(file.Name(), extension)] = filepath.Join(dir, file.Name())
		}
	}
	return files
}

func profileNames(w World) []string { return slices.Sorted(maps.Keys(ProfileFiles(w.Dirs))) }

// profileNamed finds a profile or a backend. A profile with a backend's name stands in its place.
func profileNamed(w World, name string) (profile, error) {
	e := entryNamed(name)
	if label := w.Settings.Get(config.ACPLabel); e == nil && soundsLike(name)(label) {
		e = entryNamed(generic)
	}
	if e != nil {
		name = e.ID
	}
	names := profileNames(w)
	if at := slices.IndexFunc(names, soundsLike(name)); at >= 0 {
		path := ProfileFiles(w.Dirs)[names[at]]
		p, err := readProfile(path, cmp.Or(e, entryNamed(w.Settings.Get(config.Backend))))
		if p.name = names[at]; err != nil {
			err = failf(codeConfig, "the profile %s: %v", path, err)
		}
		return p, err
	}
	if e == nil {
		return profile{name: name}, failf(codeConfig, "there is no agent called %q: choose from %s", name, strings.Join(append(IDs(), names...), ", "))
	}
	return profile{name: e.ID, Backend: e.ID}, nil
}

// defaultEntry is the backend of the default agent, or nil.
func defaultEntry(w World) *entry {
	p, _ := profileNamed(w, w.Settings.Get(config.Backend))
	return entryNamed(p.Backend)
}

// readProfile takes fallback, which may be nil, as the backend of a profile that names none.
func readProfile(path string, fallback *entry) (p profile, err error) {
	file, err := os.Open(path)
	if err != nil {
		return p, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxProfileBytes+1))
	if err != nil {
		return p, err
	}
	if len(content) > maxProfileBytes {
		return p, fmt.Errorf("it is over the limit of %d KiB", maxProfileBytes>>10)
	}
	if err := p.parse(plain.Decode(content)); err != nil {
		return p, err
	}
	if p.Command != "" {
		fallback = entryNamed(generic)
	}
	if p.Backend == "" && fallback != nil {
		p.Backend = fallback.ID
	}
	return p, p.check()
}

func (p *profile) parse(text string) error {
	if strings.ContainsRune(text, 0) {
		return errors.New("it is not text: save it as UTF-8")
	}
	isFence := func(line string) bool { return strings.TrimSpace(line) == "---" }
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if isFence(lines[0]) {
		end := slices.IndexFunc(lines[1:], isFence) + 1
		if end == 0 {
			return errors.New("its settings have no closing --- line")
		}
		if err := yaml.Unmarshal([]byte(strings.Join(lines[:end], "\n")), p); err != nil {
			return fmt.Errorf("write its settings as `key: value` (%s)", plain.Line(err.Error()))
		}
		lines = lines[end+1:]
	}
	p.Permissions, p.instructions = strings.ToLower(p.Permissions), strings.TrimSpace(strings.Join(lines, "\n"))
	return nil
}

func (p profile) check() error {
	switch e := entryNamed(p.Backend); {
	case p.Version > profileVersion:
		return fmt.Errorf("it is of version %d, which needs a newer qwenaudio", p.Version)
	case len(p.Unknown) > 0:
		return fmt.Errorf("%q is not one of backend, model, permissions, workspace, command and version", slices.Sorted(maps.Keys(p.Unknown))[0])
	case e == nil:
		return fmt.Errorf("it needs `backend:` with one of %s", strings.Join(IDs(), ", "))
	case p.Command != "" && e.ID != generic:
		return errors.New("`command:` goes only with `backend: acp`")
	case !slices.Contains([]string{"", config.NativeMode, config.AskMode, config.FullMode}, p.Permissions):
		return fmt.Errorf("`permissions:` must be native, ask or full (it is %q)", p.Permissions)
	}
	return nil
}
