package cli

import (
	"fmt"

	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/models"
	"qwenaudio/tui"
)

// readConfig reads the settings, problems and all.
func readConfig() (*config.Config, error) {
	dirs, err := config.FindDirs()
	if err != nil {
		return nil, err
	}
	return checkUses(config.Load(dirs, config.Checkout())), nil
}

// checkUses adds to the settings' problems those that checkUse finds.
func checkUses(settings *config.Config) *config.Config {
	for setting := range config.All {
		if err := checkUse(setting, settings.Values.Get(setting)); err != nil {
			settings.Blame(setting, err)
		}
	}
	return settings
}

// checkUse checks a value as only the setting's user can. Its error continues the sentence "NAME …".
func checkUse(setting *config.Setting, value string) (err error) {
	switch {
	case value == "":
	case setting == config.Keys:
		err = tui.CheckKeys(value)
	case setting == config.LocalModels:
		err = models.CheckSet(value)
	}
	if err != nil {
		return fmt.Errorf("is wrong: %w", err)
	}
	return nil
}

// openConfig is for commands that act on the settings: it refuses bad ones, and creates the user's files.
func openConfig() (*config.Config, error) {
	settings, err := readConfig()
	if err != nil {
		return nil, err
	}
	for _, warning := range settings.Warnings {
		complain(warning)
	}
	if err := settings.Err(); err != nil {
		return nil, err
	}
	settings.Values.ExportNetwork()
	return settings, settings.CreateFiles()
}

// settingFlags are options that stand for settings.
type settingFlags []*config.Flag

func (f *settingFlags) add(flags *pflag.FlagSet, setting *config.Setting, name, usage string) {
	flag := &config.Flag{Setting: setting, Name: "--" + name}
	flags.StringVar(&flag.Value, name, "", usage)
	*f = append(*f, flag)
}

func (f *settingFlags) addBackend(flags *pflag.FlagSet) {
	f.add(flags, config.Backend, "backend", "give tasks to the agent `ID`")
	f.add(flags, config.PermissionMode, "backend-permission-mode", "`MODE` is native, ask or full")
}

// apply needs settings that had no problems before.
func (f settingFlags) apply(settings *config.Config) error {
	for _, flag := range f {
		settings.Override(*flag)
	}
	if err := settings.Err(); err != nil {
		return wrongCall{err}
	}
	return nil
}

// validConfig refuses bad settings, since they may hide where the files are. It creates nothing.
func validConfig() (*config.Config, error) {
	settings, err := readConfig()
	if err != nil {
		return nil, err
	}
	return settings, settings.Err()
}
