package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"qwenaudio/internal/plain"
)

// Config is the outcome of reading every layer of settings.
type Config struct {
	Dirs   Dirs
	Values Values
	// Environment is every variable of every layer, for agents and tool servers, which have settings of their own.
	Environment map[string]string
	// Sources says where each value that the user set came from.
	Sources map[*Setting]Source
	// Problems are bad values and unreadable files. Their settings keep their defaults.
	Problems []error
	// PortProblem is a bad PORT in the environment, where it may be meant for another program. Only a listener minds it.
	PortProblem error
	// Warnings are lines that were passed over.
	Warnings []string
}

// A Source is the place where a setting was given.
type Source struct {
	Key  string // the name or alias that was used
	File string // empty for the environment
	Line int
}

func (s Source) String() string {
	if s.File == "" {
		return "the environment"
	}
	return fmt.Sprintf("%s line %d", s.File, s.Line)
}

type fileLayer struct {
	path        string
	assignments map[string]assignment
}

// Load reads the environment, then .env.local and .env of the checkout if there
// is one, then config.env. The first that has a key decides it, even with an
// empty value. Load never fails: see Config.Err.
func Load(dirs Dirs, checkout string) *Config {
	config := &Config{Dirs: dirs, Sources: map[*Setting]Source{}, Values: Values{
		AssistantPath.Name: filepath.Join(dirs.Data, "ASSISTANT.md"),
		UserPath.Name:      filepath.Join(dirs.Data, "USER.md"),
		MemoryPath.Name:    filepath.Join(dirs.Data, "MEMORY.md"),
		LogDir.Name:        filepath.Join(dirs.Runtime, "logs"),
		ModelDir.Name:      DefaultModelDir(dirs.Runtime),
	}}
	var layers []fileLayer
	if checkout != "" {
		layers = append(layers, config.read(filepath.Join(checkout, ".env.local")), config.read(filepath.Join(checkout, ".env")))
	}
	layers = append(layers, config.read(dirs.File()))
	config.Environment = environment(layers)
	for setting := range All {
		for _, key := range append([]string{setting.Name}, setting.Aliases...) {
			if value, source := lookUp(key, layers); value != "" {
				config.accept(setting, value, source)
				break
			}
		}
	}
	return config
}

func environment(layers []fileLayer) map[string]string {
	variables := map[string]string{}
	for _, layer := range slices.Backward(layers) {
		for key, found := range layer.assignments {
			variables[key] = found.value
		}
	}
	for _, variable := range os.Environ() {
		key, value, _ := strings.Cut(variable, "=")
		variables[key] = value
	}
	return variables
}

// Err joins the problems, or is nil.
func (c *Config) Err() error { return errors.Join(c.Problems...) }

// Blame records a problem that only a setting's user could see; cause continues the sentence "NAME …".
func (c *Config) Blame(setting *Setting, cause error) {
	source := c.Sources[setting]
	if problem := fmt.Errorf("%s in %s %w", source.Key, source, cause); setting == Port && source.File == "" {
		c.PortProblem = problem
	} else {
		c.Problems = append(c.Problems, problem)
	}
	delete(c.Values, setting.Name)
}

func (c *Config) read(path string) fileLayer {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.Problems = append(c.Problems, fmt.Errorf("cannot read settings: %w", err))
	}
	text := plain.Decode(content)
	if strings.ContainsRune(text, 0) {
		c.Problems = append(c.Problems, fmt.Errorf("%s is not text: save it as UTF-8", path))
		text = ""
	}
	assignments, strayLines := parseDotenv(text)
	for _, line := range strayLines {
		c.Warnings = append(c.Warnings, fmt.Sprintf("%s is not KEY=value, and is ignored", Source{File: path, Line: line}))
	}
	for key, found := range assignments {
		if swallowsSetting(found.value) {
			c.Problems = append(c.Problems, fmt.Errorf("%s in %s opens a quote that runs over other settings: close it", key, Source{File: path, Line: found.line}))
			delete(assignments, key) // it may hold a secret
		}
	}
	return fileLayer{path, assignments}
}

func swallowsSetting(value string) bool {
	_, laterLines, _ := strings.Cut(value, "\n")
	inside, _ := parseDotenv(laterLines)
	for setting := range All {
		if _, ok := inside[setting.Name]; ok {
			return true
		}
	}
	return false
}

func lookUp(key string, layers []fileLayer) (string, Source) {
	if value, ok := os.LookupEnv(key); ok {
		return strings.TrimSpace(value), Source{Key: key}
	}
	for _, layer := range layers {
		if found, ok := layer.assignments[key]; ok {
			return strings.TrimSpace(found.value), Source{Key: key, File: layer.path, Line: found.line}
		}
	}
	return "", Source{}
}

func (c *Config) accept(setting *Setting, value string, source Source) {
	c.Sources[setting] = source
	checked, err := value, error(nil)
	switch {
	case strings.IndexAny(value, "“”‘’") == 0:
		err = errors.New("has curly quotes around it: use straight ones, or none")
	case setting.kind != nil:
		checked, err = setting.kind(value, filepath.Dir(source.File))
	}
	switch {
	case err == nil:
		c.Values[setting.Name] = checked
	case setting.Secret || strings.Contains(value, "@"): // a URL may hold a password
		c.Blame(setting, err)
	default:
		c.Blame(setting, fmt.Errorf("%w (it is %.60q)", err, value))
	}
}
