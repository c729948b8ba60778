package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
)

func configCommands() []command {
	return []command{
		{"config", "", "Print the path of the settings file", configPathCommand},
		{"config show", "[WORDS]", "Show each setting, where it comes from and what it hides", configShowCommand},
		{"config get", "KEY", "Print one setting's value", configGetCommand},
		{"config set", "KEY [VALUE]", "Change a setting. With no VALUE it is read from standard input, unseen", configSetCommand},
		{"config unset", "KEY", "Remove a setting from the file", configUnsetCommand},
		{"config edit", "", "Open the settings file in your editor", configEditCommand},
		{"config export", "[FILE]", "Save settings, documents, lists, agents and tools in one file, with no secrets", configExportCommand},
		{"config import", "FILE", "Preview such a file, and take it over", configImportCommand},
	}
}

func configPathCommand(*pflag.FlagSet) action {
	return func(context.Context, []string) error {
		settings, err := readConfig()
		if err != nil {
			return err
		}
		if err := settings.CreateFiles(); err != nil {
			complain(err.Error())
		}
		_, err = fmt.Println(settings.Dirs.File())
		return err
	}
}

func configShowCommand(flags *pflag.FlagSet) action {
	asJSON := flags.Bool("json", false, "print JSON")
	return func(_ context.Context, words []string) error {
		settings, err := readConfig()
		if err != nil {
			return err
		}
		for _, warning := range settings.Warnings {
			complain(warning)
		}
		if err := errors.Join(settings.Err(), settings.PortProblem); err != nil {
			complain(err.Error())
		}
		found := settings.Explain(strings.Join(words, " "))
		if len(found) == 0 {
			return fmt.Errorf("no setting matches %q", strings.Join(words, " "))
		}
		if *asJSON {
			complainOfIdle(settings)
			return printJSON(found)
		}
		fmt.Print(explanations(found))
		if idle := settings.Idle(); len(idle) > 0 && len(words) == 0 {
			lang.Printf("\nWithout effect\n")
			for _, line := range idle {
				fmt.Printf("  %s  (%s)\n      %s\n", plain.Line(line.Key), place(line.String()), lang.Text(line.Reason))
			}
		}
		return nil
	}
}

func complainOfIdle(settings *config.Config) {
	for _, line := range settings.Idle() {
		complain(plain.Line(fmt.Sprintf("%s in %s: %s", line.Key, line.Source, line.Reason)))
	}
}

// place words where a value was given.
func place(source string) string { return lang.Text(plain.Line(theme.Path(source))) }

func explanations(found []config.Explanation) string {
	var page strings.Builder
	section := ""
	for _, setting := range found {
		if setting.Section != section {
			section = setting.Section
			fmt.Fprintf(&page, "\n%s\n", lang.Text(section))
		}
		fmt.Fprintf(&page, "  %s=%s  (%s)\n      %s\n", setting.Name, plain.Line(setting.Value), place(setting.Source), lang.Text(setting.Help))
		for _, hidden := range setting.Shadows {
			lang.Fprintf(&page, "      Shadows %s=%s in %s.\n", hidden.Key, plain.Line(hidden.Value), place(hidden.String()))
		}
	}
	return strings.TrimPrefix(page.String(), "\n")
}
