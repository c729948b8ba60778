package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"
)

func overview() string {
	return `qwenaudio is a voice assistant for the terminal: hold Space, talk, let go.

Usage: qwenaudio [COMMAND] [OPTIONS]

Commands:
` + commandList("") + `
Examples:
  qwenaudio --continue
  qwenaudio ask "What is the capital of France?"
  qwenaudio ask --audio question.wav --out answer.wav

` + "`qwenaudio COMMAND --help` shows a command's options, and --version the version.\n"
}

func commandHelp(chosen command, flags *pflag.FlagSet) string {
	help := fmt.Sprintf("%s.\n\nUsage: qwenaudio %s [OPTIONS]\n\nOptions:\n%s",
		chosen.summary, strings.TrimSpace(chosen.name+" "+chosen.operands), flags.FlagUsages())
	if family := commandList(strings.Fields(chosen.name)[0]); strings.Count(family, "\n") > 1 {
		help += "\nCommands:\n" + family
	}
	return help
}

func commandList(prefix string) string {
	var list strings.Builder
	for _, c := range commands() {
		if strings.HasPrefix(c.name, prefix) {
			fmt.Fprintf(&list, "  %-25s%s\n", c.name+" "+c.operands, c.summary)
		}
	}
	return list.String()
}
