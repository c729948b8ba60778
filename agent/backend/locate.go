package backend

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/semver"

	"qwenaudio/config"
	"qwenaudio/internal/proc"
)

// A location is where a program was found.
type location struct {
	path    string
	version string // known only for a package of npm
}

// findPrograms works out the command of a backend in the catalog, and what must be downloaded first.
func (a *Agent) findPrograms() (err error) {
	e := a.entry
	a.program, err = a.world.locate(e.Program)
	if a.Provisioned && codeOf(err) == codeNotInstalled {
		a.program, err = a.toDownload(e.Program), nil
	}
	speaker := a.program
	if e.Adapter != nil {
		var adapterErr error
		switch speaker, adapterErr = a.world.locate(*e.Adapter); {
		case adapterErr == nil && e.ProgramVariable == "" && codeOf(err) == codeNotInstalled:
			err = nil // it brings the program along
		case codeOf(adapterErr) == codeNotInstalled:
			speaker = a.toDownload(*e.Adapter)
		default:
			err = cmp.Or(err, adapterErr)
		}
	}
	if codeOf(err) == codeNotInstalled {
		return failf(codeNotInstalled, "%v: run `qwenaudio install %s`", err, e.ID)
	}
	if len(a.downloads) > 0 && a.world.lookPath("npm") == "" {
		return cmp.Or(err, errNoNPM(a.downloads[0]))
	}
	a.command = append([]string{speaker.path}, e.Args...)
	return err
}

func (a *Agent) toDownload(p program) location {
	a.downloads = append(a.downloads, p)
	return location{path: a.world.ourCopy(p)}
}

// locate prefers the path that the user gave, then the user's own copy, and then ours.
func (w World) locate(p program) (location, error) {
	for _, variable := range p.Variables {
		if given := w.Environment[variable]; given != "" {
			path := w.lookPath(given)
			if path == "" {
				return location{}, failf(codeConfig, "%s is %q, which is not a program", variable, given)
			}
			return location{path, versionOf(path, p)}, nil
		}
	}
	problem := failf(codeNotInstalled, "%s is not installed", p.Command)
	for _, candidate := range []string{p.Command, "~/.local/bin/" + p.Command, w.ourCopy(p)} {
		path := w.lookPath(candidate)
		if path == "" {
			continue
		}
		version := versionOf(path, p)
		if version == "" || semver.Compare("v"+version, "v"+p.Minimum) >= 0 {
			return location{path, version}, nil
		}
		problem = failf(codeNotInstalled, "%s is version %s, and %s or later is needed", path, version, p.Minimum)
	}
	return location{}, problem
}

func (w World) ourCopy(p program) string {
	return w.private("programs", p.Command, "node_modules", ".bin", p.Command)
}

// lookPath finds a program by its name or a path that the user wrote, or is empty.
func (w World) lookPath(name string) string {
	if proc.IsPath(name) {
		name = w.path(name)
	}
	return proc.LookPath(name, w.Environment["PATH"])
}

// versionOf reads the manifest of the package that holds a program. Asking the program would take seconds.
func versionOf(path string, p program) string {
	path, _ = filepath.EvalSymlinks(path)
	for dir := filepath.Dir(path); strings.Contains(dir, "node_modules"); dir = filepath.Dir(dir) {
		var manifest struct{ Name, Version string }
		content, _ := os.ReadFile(filepath.Join(dir, "package.json"))
		if json.Unmarshal(content, &manifest) == nil && manifest.Name == p.packageName() {
			return manifest.Version
		}
	}
	return ""
}

// findCommand works out the command of the generic backend: a profile's own, or else that of the settings.
func (a *Agent) findCommand(line string) (err error) {
	var more []string
	if line == "" {
		line = a.world.Settings.Get(config.ACPCommand)
		if more, err = splitArguments(a.world.Settings.Get(config.ACPArguments)); err != nil {
			return failf(codeConfig, "%s must be a JSON array of strings, or words: %v", config.ACPArguments.Name, err)
		}
	}
	words := []string{line}
	if a.world.lookPath(line) == "" { // else it is one path, even with spaces in it
		if words, err = proc.Words(line); err != nil {
			return failf(codeConfig, "the command of %s cannot be read: %v", a.Label, err)
		}
	}
	if len(words) == 0 {
		return failf(codeConfig, "set %s to the command that starts your agent", config.ACPCommand.Name)
	}
	path := a.world.lookPath(words[0])
	if path == "" {
		return failf(codeNotInstalled, "the command of %s starts with %q, which is not a program", a.Label, config.Guarded(words[0]))
	}
	a.command, a.Remote = append(append([]string{path}, words[1:]...), more...), strings.TrimSuffix(filepath.Base(path), ".exe") == "ssh"
	return nil
}

func splitArguments(written string) (arguments []string, err error) {
	if !strings.HasPrefix(written, "[") {
		return strings.Fields(written), nil
	}
	err = json.Unmarshal([]byte(written), &arguments)
	return arguments, err
}
