package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"qwenaudio/internal/lang"
)

// families sum up the commands that have others below them.
var families = map[string]string{
	"tasks": "Start, follow and take back work on coding agents", "tools": "Add and test MCP and OpenAPI tools",
	"memory": "Read, change and undo what is remembered", "notes": "Keep named lists", "conversations": "Search, export and delete conversations",
	"config": "Print the path of the settings file, or show and change settings", "models": "Download and remove the local voice's models",
	"skill": "Manage the agents' skills", "gateway": "Run the gateway in the foreground, or manage it",
	"completion": "Print the completion script for bash, zsh or fish",
}

// examples are by command.
var examples = map[string][]string{
	"qwenaudio": {
		`--continue`, `ask "What is the capital of France?"`, `tasks add "Upgrade Go and run the tests"`, `config set AGENT_PROTOCOL opencode`,
	},
	"ask":           {`ask "What does @chart.png show?"`, `ask --audio question.wav --out answer.wav`, `ask --wait "Fix the failing test"`},
	"tasks":         {`tasks add "Upgrade Go and run the tests"`, `tasks wait 7`, `tasks follow 7 "Also add a test"`, `tasks undo 7`},
	"memory":        {`memory add "I live in Hangzhou"`, `memory log`, `memory undo`},
	"conversations": {`conversations search trip`, `conversations export ID > trip.md`},
	"config":        {`config show voice`, `config set DASHSCOPE_API_KEY`, `config set AGENT_PROTOCOL opencode`, `config unset AGENT_PROTOCOL`},
	"init":          {`init`, `init --defaults`, `--assistant work init`},
	"ssh":           {`ssh desk`, `ssh me@desk:src/shop --continue`, `ask --url ssh://desk/~/src/shop "What changed today?"`},
	"models":        {`models pull tiny`, `models pull hearing`},
	"completion":    {`completion bash > ~/.local/share/bash-completion/completions/qwenaudio`, `completion fish > ~/.config/fish/completions/qwenaudio.fish`},
	"doctor":        {`doctor`, `doctor --turn`},
	"man":           {`man | man -l -`},
}

// describe gives the first-level commands their summaries and examples.
func describe(root *cobra.Command) {
	for _, c := range append(root.Commands(), root) {
		if summary, ok := families[c.Name()]; ok {
			c.Short = summary
		}
		for _, example := range examples[c.Name()] {
			c.Example += "  qwenaudio " + lang.Text(example) + "\n"
		}
	}
}

// translate puts what help, completions and the man page say of c and its subcommands into the user's language.
func translate(c *cobra.Command) {
	c.Short = lang.Text(c.Short)
	usage := func(flag *pflag.Flag) { flag.Usage = lang.Text(flag.Usage) }
	c.Flags().VisitAll(usage)
	c.PersistentFlags().VisitAll(usage)
	for _, child := range c.Commands() {
		translate(child)
	}
}

func help(c *cobra.Command) string {
	var page strings.Builder
	section := func(title, body string) {
		if body != "" {
			lang.Fprintf(&page, "\n%s:\n%s", lang.Text(title), body)
		}
	}
	switch _, operands, _ := strings.Cut(c.Use, " "); {
	case c.HasSubCommands():
		lang.Fprintf(&page, "%s.\n\nUsage: %s [OPTIONS]\n", c.Short, c.CommandPath()+" [COMMAND]")
	case operands == "":
		lang.Fprintf(&page, "%s.\n\nUsage: %s [OPTIONS]\n", c.Short, c.CommandPath())
	default:
		lang.Fprintf(&page, "%s.\n\nUsage: %s [OPTIONS] %s\n", c.Short, c.CommandPath(), operands)
	}
	for _, group := range c.Groups() {
		section(group.Title, commandList(c, group.ID))
	}
	if c.HasParent() {
		section("Commands", commandList(c, ""))
	} else {
		section("Shell", commandList(c, ""))
	}
	section("Options", optionList(c.Flags()))
	section("Examples", c.Example)
	if c.HasSubCommands() {
		lang.Fprintf(&page, "\n`%s COMMAND --help` tells more.\n", c.CommandPath())
	}
	return page.String()
}

func commandList(parent *cobra.Command, group string) string {
	var shown []*cobra.Command
	width := 0
	name := func(c *cobra.Command) string {
		if parent.HasParent() {
			return c.Use
		}
		return c.Name()
	}
	for _, c := range parent.Commands() {
		if c.IsAvailableCommand() {
			if width = max(width, len(name(c))); c.GroupID == group {
				shown = append(shown, c)
			}
		}
	}
	var list strings.Builder
	for _, c := range shown {
		fmt.Fprintf(&list, "  %-*s  %s\n", width, name(c), c.Short)
	}
	return list.String()
}

func optionList(flags *pflag.FlagSet) string {
	var rows [][]string
	flags.VisitAll(func(flag *pflag.Flag) {
		if spelling, usage := describeOption(flag); !flag.Hidden {
			rows = append(rows, []string{"  " + spelling, usage})
		}
	})
	return columns(rows)
}

// describeOption leaves room for the short spelling, where there is none.
func describeOption(flag *pflag.Flag) (spelling, usage string) {
	short, value, usage := "    ", "", flag.Usage
	if flag.Shorthand != "" {
		short = "-" + flag.Shorthand + ", "
	}
	if flag.NoOptDefVal == "" {
		value, usage = pflag.UnquoteUsage(flag)
	}
	return short + strings.TrimSpace("--"+flag.Name+" "+value), usage
}
