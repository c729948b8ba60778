package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"qwenaudio/assets"
	"qwenaudio/config"
	"qwenaudio/internal/doctor"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/onboard"
	"qwenaudio/internal/plain"
)

// homeWords are what the program says of a home as it starts. Stayed is a format for package fmt.
type homeWords struct{ Node, Strays, Restarted, Stayed string }

func wordsOfHome() *homeWords { return assets.Words[homeWords]("home", config.Locale()) }

func initCommand(flags *pflag.FlagSet) action {
	defaults := flags.Bool("defaults", false, "ask nothing, change no setting and download nothing")
	force := flags.Bool("force", false, "go through it again, starting from the present settings")
	asJSON := flags.Bool("json", false, "with --defaults, print JSON")
	return func(ctx context.Context, operands []string) error {
		if len(operands) > 0 || *asJSON && !*defaults {
			return wrongCallf("init takes no operands, and --json only with --defaults")
		}
		settings, err := openConfig()
		switch {
		case err != nil:
			return err
		case *defaults:
			return acceptDefaults(settings, *asJSON)
		case *force:
		case onboard.FromNode(settings.Dirs), onboard.Done(settings.Dirs):
			notes := append(nodeNotes(settings), lang.Text("This home is set up. `qwenaudio init --force` goes through the first run again."))
			_, err = fmt.Println(plain.Text(strings.Join(notes, "\n")))
			return err
		}
		if !isTerminal(os.Stdin) || !isTerminal(os.Stdout) {
			return errors.New("there is no terminal to ask on: in a script, use `qwenaudio init --defaults`")
		}
		c, err := new(connectionFlags).resolve(settings)
		if err != nil {
			return err
		}
		return runScreens(ctx, screen{settings: settings, connection: c, firstRun: true, notes: strayNotes(settings)})
	}
}

func acceptDefaults(settings *config.Config, asJSON bool) error {
	for _, note := range nodeNotes(settings) {
		complain(note)
	}
	if err := onboard.MarkDone(settings.Dirs); err != nil {
		return err
	}
	values, reach := settings.Values, onboard.ReachOf(settings.Values)
	if asJSON {
		return printJSON(struct {
			File     string        `json:"file"`
			Provider string        `json:"provider"`
			Reach    onboard.Reach `json:"sendsTo"`
		}{settings.Dirs.File(), values.Provider(), reach})
	}
	for _, finding := range doctor.Models(values, config.Locale()) {
		if finding.Status == doctor.Fault {
			defer complain("the local voice has no models yet: `qwenaudio models pull` downloads them")
		}
	}
	where := func(host string) string {
		if host == onboard.Here {
			return lang.Text("this machine")
		}
		return lang.Text(host) // or "off"
	}
	return printTable(os.Stdout, [][]string{
		{lang.Text("Settings"), settings.Dirs.File()},
		{lang.Text("Voice"), values.Provider()},
		{lang.Text("Speech goes to"), where(reach.Audio)},
		{lang.Text("Text goes to"), where(reach.Text)},
		{lang.Text("Memory updates"), where(reach.Memory)},
		{lang.Text("Web search"), where(reach.Search)},
	})
}

// nodeNotes tells of a Node edition home once, and of its files that no setting reaches until one does.
func nodeNotes(settings *config.Config) []string {
	notes := strayNotes(settings)
	if notes == nil && !onboard.Done(settings.Dirs) && onboard.FromNode(settings.Dirs) {
		_ = onboard.MarkDone(settings.Dirs) // at worst it is said again
		return []string{wordsOfHome().Node}
	}
	return notes
}

func strayNotes(settings *config.Config) []string {
	var commands []string
	for _, stray := range doctor.LaterLayout(settings) {
		commands = append(commands, stray.Command())
	}
	if commands == nil {
		return nil
	}
	return []string{wordsOfHome().Strays + "\n" + strings.Join(commands, "\n")}
}
