package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
)

// commandTree turns the table into Cobra's commands.
func commandTree() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use: "qwenaudio", Short: "A voice assistant for the terminal: hold Space, talk, let go", Version: api.Version,
		SilenceErrors: true, SilenceUsage: true,
	}
	assistant := root.PersistentFlags().String("assistant", "", "use the assistant `NAME`, which has settings, memory and tasks of its own")
	root.PersistentPreRunE = func(c *cobra.Command, _ []string) error {
		if !c.Flags().Changed("assistant") {
			return nil
		}
		if err := config.UseAssistant(*assistant); err != nil {
			return wrongCall{err}
		}
		return nil
	}
	root.PersistentFlags().BoolP("help", "h", false, "show this help")
	root.Flags().Bool("version", false, "print the version")
	root.SetVersionTemplate("qwenaudio " + api.Version + "\n")
	root.SetHelpFunc(func(c *cobra.Command, _ []string) { fmt.Print(help(c)) })
	root.SetFlagErrorFunc(flagError)
	for _, group := range groups() {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, row := range group.commands {
			bind(branch(root, row.name, group.title), row)
			for short, name := range shortForms {
				if name == row.name {
					bind(branch(root, short, group.title), row)
				}
			}
		}
	}
	branch(root, "status", "").Hidden = true
	bind(branch(root, "man", ""), command{"man", "", "Print the man page", manCommand(root)})
	root.InitDefaultCompletionCmd()
	bind(branch(root, "completion", ""), command{"completion", "", "", func(*pflag.FlagSet) action {
		return func(context.Context, []string) error { return wrongCallf("name a shell: bash, zsh or fish") }
	}})
	describe(root)
	translate(root)
	return root
}

// branch finds or makes the command with this path.
func branch(root *cobra.Command, path, group string) *cobra.Command {
	at := root
	for name := range strings.FieldsSeq(path) {
		i := slices.IndexFunc(at.Commands(), func(c *cobra.Command) bool { return c.Name() == name })
		if i < 0 {
			i = len(at.Commands())
			at.AddCommand(&cobra.Command{Use: name, GroupID: group})
		}
		at, group = at.Commands()[i], ""
	}
	return at
}

func bind(c *cobra.Command, row command) {
	c.Use = strings.TrimSpace(c.Name() + " " + row.operands)
	if c.Short == "" {
		c.Short = row.summary
	}
	c.Flags().SortFlags = false
	run := row.define(c.Flags())
	c.RunE = func(c *cobra.Command, operands []string) error { return run(c.Context(), operands) }
	c.Args = func(c *cobra.Command, operands []string) error {
		if len(operands) == 0 {
			return nil
		}
		var names []string
		for _, child := range c.Commands() {
			names = append(names, child.Name())
		}
		switch guess := didYouMean(operands[0], names); {
		case !c.HasParent():
			return wrongCallf("there is no command %q%s", operands[0], guess)
		case row.operands == "" || guess != "" && len(operands[0]) > 3 && c.HasSubCommands():
			return wrongCallf("%q is not a command or option of `%s`%s", operands[0], c.CommandPath(), guess)
		}
		return nil
	}
	if complete := completions(row.name); complete != nil {
		c.ValidArgsFunction = complete
	} else if row.operands == "" {
		c.ValidArgsFunction = cobra.NoFileCompletions
	}
}

func flagError(c *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return wrongCall{err}
	}
	var names []string
	c.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, "--"+flag.Name)
		}
	})
	return wrongCallf("%s%s", lang.Text(err.Error()), didYouMean("--"+unknown.GetSpecifiedName(), names))
}

// didYouMean is the end of a complaint about word; empty if no name is like it.
func didYouMean(word string, names []string) string {
	guess, least := "", min(len(strings.TrimLeft(word, "-"))/2, 2)+1
	for _, name := range names {
		distance := levenshtein.ComputeDistance(strings.ToLower(word), name)
		if len(word) > 3 && strings.HasPrefix(name, word) {
			distance = 1
		}
		if distance < least {
			guess, least = lang.Sprintf(": did you mean %s?", name), distance
		}
	}
	return guess
}

// completions offers a command's first operand, or is nil.
func completions(name string) cobra.CompletionFunc {
	if !slices.Contains([]string{"config get", "config set", "config unset"}, name) {
		return nil
	}
	return func(_ *cobra.Command, operands []string, _ string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
		for setting := range config.All {
			switch {
			case len(operands) == 0:
				offers = append(offers, cobra.CompletionWithDesc(setting.Name, lang.Text(setting.Help)))
			case len(operands) == 1 && operands[0] == setting.Name && name == "config set":
				offers = setting.Choices()
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}
