package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/plain"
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
			fmt.Println("\nWithout effect")
			for _, line := range idle {
				fmt.Printf("  %s  (%s)\n      %s\n", plain.Line(line.Key), plain.Line(withTilde(line.String())), line.Reason)
			}
		}
		return nil
	}
}

func complainOfIdle(settings *config.Config) {
	for _, line := range settings.Idle() {
		fmt.Fprintln(os.Stderr, plain.Line(fmt.Sprintf("qwenaudio: %s in %s: %s", line.Key, line.Source, line.Reason)))
	}
}

func explanations(found []config.Explanation) string {
	var page strings.Builder
	section := ""
	for _, setting := range found {
		if setting.Section != section {
			section = setting.Section
			fmt.Fprintf(&page, "\n%s\n", section)
		}
		fmt.Fprintf(&page, "  %s=%s  (%s)\n      %s\n", setting.Name, plain.Line(setting.Value), plain.Line(withTilde(setting.Source)), setting.Help)
		for _, hidden := range setting.Shadows {
			fmt.Fprintf(&page, "      Shadows %s=%s in %s.\n", hidden.Key, plain.Line(hidden.Value), plain.Line(withTilde(hidden.String())))
		}
	}
	return strings.TrimPrefix(page.String(), "\n")
}
