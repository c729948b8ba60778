package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"qwenaudio/internal/plain"
)

// Names of layers. Those of the checkout go by their files' names.
const (
	FlagLayer        = "flag"
	EnvironmentLayer = "environment"
	FileLayer        = "config.env"
	DefaultLayer     = "default"
)

const maxFileBytes = 1 << 20

// A Source is the place where a setting was given.
type Source struct {
	Layer string `json:"layer"`
	Key   string `json:"key"` // the name, alias or flag that was used
	File  string `json:"file,omitempty"`
	Line  int    `json:"line,omitempty"`
}

func (s Source) String() string {
	switch s.Layer {
	case FlagLayer:
		return "the flag " + s.Key
	case EnvironmentLayer:
		return "the environment"
	}
	return fmt.Sprintf("%s line %d", s.File, s.Line)
}

// A Given is one assignment of a setting.
type Given struct {
	Source
	Value string `json:"value"`
}

// A Flag sets a setting from the command line.
type Flag struct {
	Setting     *Setting
	Name, Value string
}

type layer struct {
	name, path  string
	assignments map[string]assignment
}

func environmentLayer() layer {
	assignments := map[string]assignment{}
	for _, variable := range environ() {
		key, value, _ := strings.Cut(variable, "=")
		assignments[key] = assignment{value: value}
	}
	return layer{name: EnvironmentLayer, assignments: assignments}
}

func (c *Config) read(name, path string) {
	text, err := readText(path)
	if err != nil {
		c.Problems = append(c.Problems, err)
	}
	assignments, strayLines := parseDotenv(text)
	place := func(line int) Source { return Source{Layer: name, File: path, Line: line} }
	for _, line := range strayLines {
		c.Warnings = append(c.Warnings, fmt.Sprintf("%s is not KEY=value, and is ignored", place(line)))
	}
	for key, found := range assignments {
		if swallowsSetting(found.value) {
			c.Problems = append(c.Problems, fmt.Errorf("%s in %s opens a quote that runs over other settings: close it", key, place(found.line)))
			delete(assignments, key) // it may hold a secret
		}
	}
	c.layers = append(c.layers, layer{name: name, path: path, assignments: assignments})
}

func (l layer) change(changes Changes) {
	for key, value := range changes {
		for _, name := range ownNames(key) {
			delete(l.assignments, name)
		}
		if value != "" {
			l.assignments[key] = assignment{value: value}
		}
	}
}

// readText is empty for a missing file.
func readText(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFileBytes {
		return "", fmt.Errorf("%s is over the limit of 1 MiB", path)
	}
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("cannot read settings: %w", err)
	}
	text := plain.Decode(content)
	if strings.ContainsRune(text, 0) {
		return "", fmt.Errorf("%s is not text: save it as UTF-8", path)
	}
	return text, nil
}

func swallowsSetting(value string) bool {
	_, laterLines, _ := strings.Cut(value, "\n")
	inside, _ := parseDotenv(laterLines)
	for key := range inside {
		if Find(key) != nil {
			return true
		}
	}
	return false
}

// givens lists every assignment of a setting: its flags, and then each of its names from the highest layer down.
func (c *Config) givens(setting *Setting) (all []Given) {
	for _, flag := range c.flags {
		if flag.Setting == setting {
			all = append(all, Given{Source{Layer: FlagLayer, Key: flag.Name}, flag.Value})
		}
	}
	for _, key := range setting.Names() {
		for _, layer := range c.layers {
			if found, ok := layer.assignments[key]; ok {
				all = append(all, layer.given(key, found))
			}
		}
	}
	return all
}

func (l layer) given(key string, found assignment) Given {
	return Given{Source{l.name, key, l.path, found.line}, strings.TrimSpace(found.value)}
}

// decisive is the assignment in effect. An empty one masks the layers below it, but not the setting's other names.
func (c *Config) decisive(setting *Setting) Given {
	masked := map[string]bool{}
	for _, given := range c.givens(setting) {
		if given.Value != "" && !masked[given.Key] {
			return given
		}
		masked[given.Key] = true
	}
	return Given{}
}

// strangers lists the assignments that are no setting's.
func (c *Config) strangers() (all []Given) {
	for _, layer := range c.layers {
		for _, key := range slices.Sorted(maps.Keys(layer.assignments)) {
			// The environment is every program's.
			if (layer.name != EnvironmentLayer || strings.HasPrefix(key, ourPrefix)) && Find(key) == nil {
				all = append(all, layer.given(key, layer.assignments[key]))
			}
		}
	}
	return all
}
