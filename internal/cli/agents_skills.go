package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"qwenaudio/agent/backend"
	"qwenaudio/internal/lang"
)

// changeSkills runs change, and then prints the skills as they now are, or what change said instead.
func changeSkills(flags *pflag.FlagSet, change func(context.Context, backend.Skills, []string) (said string, err error)) action {
	asJSON := flags.Bool("json", false, "print JSON")
	return func(ctx context.Context, operands []string) error {
		w, err := agentWorld()
		if err != nil {
			return err
		}
		skills := backend.Skills{World: w, Progress: os.Stderr}
		switch said, err := change(ctx, skills, operands); {
		case err != nil:
			return err
		case said != "" && *asJSON:
			return printJSON(map[string]string{"output": said})
		case said != "":
			fmt.Print(said)
			return nil
		}
		installed, err := skills.List(ctx)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(installed)
		case len(installed) == 0:
			lang.Fprintf(os.Stderr, "No skill is installed.\n")
			return nil
		}
		rows := [][]string{headings("SKILL", "AGENTS", "PATH")}
		for _, skill := range installed {
			rows = append(rows, []string{skill.Name, strings.Join(skill.Agents, ", "), skill.Path})
		}
		return printTable(os.Stdout, rows)
	}
}

func skillListCommand(flags *pflag.FlagSet) action {
	return changeSkills(flags, func(context.Context, backend.Skills, []string) (string, error) { return "", nil })
}

func skillInstallCommand(flags *pflag.FlagSet) action {
	names := flags.StringArray("skill", nil, "a skill to install; give it once for each, or '*' for all")
	list := flags.Bool("list", false, "only show the skills in SOURCE")
	return changeSkills(flags, func(ctx context.Context, skills backend.Skills, sources []string) (string, error) {
		switch {
		case len(sources) != 1 || *list == (len(*names) > 0) || !areNames(append(sources, *names...)):
			return "", wrongCallf("give one SOURCE, and either --skill NAME or --list")
		case *list:
			return skills.Offered(ctx, sources[0])
		}
		return "", skills.Install(ctx, sources[0], *names)
	})
}

func skillUpdateCommand(flags *pflag.FlagSet) action {
	return changeSkills(flags, func(ctx context.Context, skills backend.Skills, _ []string) (string, error) {
		return skills.Update(ctx)
	})
}

func skillRemoveCommand(flags *pflag.FlagSet) action {
	return changeSkills(flags, func(ctx context.Context, skills backend.Skills, names []string) (string, error) {
		if len(names) == 0 || !areNames(names) || slices.Contains(names, "*") {
			return "", wrongCallf("name the skill to remove")
		}
		return "", skills.Remove(ctx, names)
	})
}

// areNames reports that the installer will take none of the words for an option.
func areNames(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return word == "" || word[0] == '-' })
}
