package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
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

	checkout string
	flags    []Flag
	layers   []layer // the highest first
	faults   map[*Setting]error
}

// Load reads the environment, then .env.local and .env of the checkout
// if there is one, then config.env. The first that has a key decides it, even
// with an empty value. Load never fails: see Config.Err.
func Load(dirs Dirs, checkout string) *Config { return load(dirs, checkout, environmentLayer(), nil) }

func load(dirs Dirs, checkout string, environment layer, unsaved Changes) *Config {
	config := &Config{Dirs: dirs, Sources: map[*Setting]Source{}, checkout: checkout, faults: map[*Setting]error{}, Values: placeDefaults(dirs)}
	config.layers = []layer{environment}
	if checkout != "" {
		config.read(".env.local", filepath.Join(checkout, ".env.local"))
		config.read(".env", filepath.Join(checkout, ".env"))
	}
	config.read(FileLayer, dirs.File())
	config.layers[len(config.layers)-1].change(unsaved)
	config.Environment = map[string]string{}
	for _, layer := range slices.Backward(config.layers) {
		for key, found := range layer.assignments {
			config.Environment[key] = found.value
		}
	}
	for setting := range All {
		if given := config.decisive(setting); given.Value != "" {
			config.accept(setting, given)
		}
	}
	config.findToolFiles()
	config.warnOfTypos()
	return config
}

// Reload reads the files again, under the same flags and the environment as it was before ExportNetwork.
func (c *Config) Reload() *Config { return c.Preview(nil) }

// Preview is what Reload would give after a Write of changes.
func (c *Config) Preview(changes Changes) *Config {
	fresh := load(c.Dirs, c.checkout, c.layers[0], changes)
	fresh.Override(c.flags...)
	return fresh
}

// Override puts the flags that were given above every other layer.
func (c *Config) Override(flags ...Flag) {
	for _, flag := range flags {
		if flag.Value != "" {
			c.flags = append(c.flags, flag)
			c.accept(flag.Setting, c.decisive(flag.Setting))
		}
	}
}

// placeDefaults are the defaults that depend on the directories.
func placeDefaults(dirs Dirs) Values {
	return Values{
		AssistantPath.Name: filepath.Join(dirs.Data, "ASSISTANT.md"),
		UserPath.Name:      filepath.Join(dirs.Data, "USER.md"),
		MemoryPath.Name:    filepath.Join(dirs.Data, "MEMORY.md"),
		LogDir.Name:        filepath.Join(dirs.Runtime, "logs"),
		ModelDir.Name:      DefaultModelDir(dirs.Runtime),
	}
}

// Err joins the problems, or is nil.
func (c *Config) Err() error { return errors.Join(c.Problems...) }

// Blame records a problem that only a setting's user could see; cause continues the sentence "NAME …".
func (c *Config) Blame(setting *Setting, cause error) {
	source := c.Sources[setting]
	problem := fmt.Errorf("%s in %s %w", source.Key, source, cause)
	if source.Layer == FlagLayer {
		problem = fmt.Errorf("%s %w", source.Key, cause)
	}
	if c.faults[setting] = problem; setting == Port && source.Layer == EnvironmentLayer {
		c.PortProblem = problem
	} else {
		c.Problems = append(c.Problems, problem)
	}
	delete(c.Values, setting.Name)
}

func (c *Config) accept(setting *Setting, given Given) {
	c.Sources[setting] = given.Source
	if checked, err := setting.Check(given.Value, filepath.Dir(given.File)); err == nil {
		c.Values[setting.Name] = checked
	} else {
		c.Blame(setting, err)
	}
}

// Check returns a value's usual form. Relative paths start from base. Its error continues the sentence "NAME …".
func (s *Setting) Check(value, base string) (checked string, err error) {
	switch checked = value; {
	case strings.IndexAny(value, "“”‘’„「") == 0:
		err = errors.New("has curly quotes around it: use straight ones, or none")
	case !s.Secret && looksLikeKey(value):
		return "", errors.New("holds what looks like an API key, which belongs in another setting")
	case s.kind != nil:
		checked, err = s.kind(value, base)
	}
	if err != nil && !s.Secret && !strings.ContainsAny(value, "@?") { // a URL may hold a password
		err = fmt.Errorf("%w (it is %.60q)", err, Guarded(value))
	}
	return checked, err
}
