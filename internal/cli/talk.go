package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"qwenaudio/assets"
	"qwenaudio/config"
	"qwenaudio/internal/attach"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/tmux"
	"qwenaudio/tui/remote"
)

func talkCommand(flags *pflag.FlagSet) action {
	verbs := map[remote.Verb]*bool{
		remote.Toggle: flags.Bool("toggle", false, "open the microphone, or if it is open, send what was said"),
		remote.Start:  flags.Bool("start", false, "only open it"),
		remote.Stop:   flags.Bool("stop", false, "only send what was said"),
		remote.Cancel: flags.Bool("cancel", false, "discard the recording, or stop the answer"),
	}
	dictate := flags.Bool("dictate", false, "type the words into the current tmux pane instead, without Enter")
	desktop := flags.String("bindings", "", "print hotkeys for `NAME`: tmux, gnome, kde, sway, i3, hyprland or skhd")
	asJSON := flags.Bool("json", false, "print what happened as JSON")
	return func(ctx context.Context, operands []string) error {
		var given []remote.Verb
		for verb, set := range verbs {
			if *set {
				given = append(given, verb)
			}
		}
		if *dictate && len(given) == 0 {
			given = append(given, remote.Toggle)
		}
		switch bindings := flags.Changed("bindings"); {
		case bindings && len(given)+len(operands) == 0:
			assistant, _ := flags.GetString("assistant") // every command has it
			return printBindings(*desktop, assistant, *asJSON)
		case bindings || len(given) != 1:
			return wrongCallf("give one of --toggle, --dictate, --start, --stop, --cancel and --bindings")
		}
		order := remote.Order{Verb: given[0], Caller: remote.Caller{Tmux: tmux.Here()}}
		order.Caller.Desktop = !order.Caller.Tmux.Inside() && !isTerminal(os.Stderr) && !*asJSON
		for _, word := range operands {
			source := attach.Source(strings.TrimPrefix(word, "@"))
			if *dictate || !slices.Contains(attach.AllSources(), source) {
				return wrongCallf("a question takes @pane, @clipboard and @diff, and a dictation nothing")
			}
			order.Attach = append(order.Attach, source)
		}
		report, err := sendOrder(ctx, order, *dictate)
		if err != nil {
			if !isTerminal(os.Stderr) {
				order.Caller.Fail(err, config.Locale())
			}
			return err
		}
		return printReport(report, *asJSON)
	}
}

// sendOrder reads no settings and asks no gateway, as the user is already speaking.
func sendOrder(ctx context.Context, order remote.Order, dictate bool) (report remote.Report, err error) {
	if runtime.GOOS == "windows" { // see proc.Marked
		return report, errors.New("on Windows this works only under WSL")
	}
	dirs, err := config.FindDirs()
	if err != nil {
		return report, err
	}
	if dictate && order.Verb != remote.Cancel {
		pane, err := order.Caller.Tmux.Current(ctx)
		if err != nil {
			return report, fmt.Errorf("there is no tmux pane to type into: %w", err)
		}
		order.TypeInto = &pane
	}
	return remote.Send(ctx, dirs, order)
}

func printReport(report remote.Report, asJSON bool) (err error) {
	switch words := report.Words(config.Locale()); {
	case asJSON:
		err = printJSON(report)
	case report.State == remote.Failed || words == "":
	case isTerminal(os.Stdout): // tmux would cover the pane with what a binding prints
		_, err = fmt.Println(plain.Line(words))
	}
	if report.State == remote.Failed {
		return errors.New(report.Problem)
	}
	return err
}

// printBindings names this program in full, since a desktop's PATH is seldom the shell's.
func printBindings(desktop, assistant string, asJSON bool) error {
	bindings, known := assets.Bindings(strings.ToLower(desktop))
	if !known {
		return wrongCallf("there are no bindings for %q: use tmux, gnome, kde, sway, i3, hyprland or skhd", desktop)
	}
	command := "qwenaudio"
	if path, err := exec.LookPath(os.Args[0]); err == nil && filepath.IsAbs(path) && needsNoQuotes(path) {
		command = path
	}
	if assistant != "" {
		command += " --assistant " + assistant
	}
	if bindings = strings.ReplaceAll(bindings, "{qwenaudio}", command); asJSON {
		return printJSON(map[string]string{"bindings": bindings})
	}
	_, err := fmt.Print(bindings)
	return err
}

// needsNoQuotes is asked because each of these files has quoting rules of its own.
func needsNoQuotes(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-", r)
	})
}
