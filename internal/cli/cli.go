// Package cli turns arguments into a command. Results go to standard output,
// progress and errors to standard error.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"qwenaudio/internal/api"
	"qwenaudio/internal/gateway"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/speech"
)

const (
	exitFailure     = 1
	exitWrongCall   = 2
	exitInterrupted = 130
)

// A command is one row of the table that feeds dispatch and help.
type command struct {
	name     string // one word, or two for a subcommand
	operands string
	summary  string
	// define declares the flags, and returns what runs once they are parsed.
	define func(flags *pflag.FlagSet) action
}

type action func(ctx context.Context, operands []string) error

func commands() []command {
	return slices.Concat([]command{
		{"tui", "", "Talk. This is what runs with no command", tuiCommand},
		{"ask", "[TEXT]", "Ask once, by text or WAV file, with no sound card", askCommand},
	}, taskCommands(), agentCommands(), memoryCommands(), conversationCommands(), toolCommands(), []command{
		{"models list", "", "Show the local voice's models", modelsListCommand},
		{"models pull", "[SET|MODEL]", "Download a set of models with its engines, or one model", modelsPullCommand},
		{"models rm", "SET|MODEL", "Delete a set or a model", modelsRemoveCommand},
		{"devices", "", "List microphones and speakers", devicesCommand},
		{"usage", "", "Show the tokens used, by day and model", usageCommand},
		{"config", "", "Print the path of the settings file", configPathCommand},
		{"config show", "", "Show each setting, and where it comes from", configShowCommand},
		{"gateway run", "", "Run the gateway in the foreground, on HOST:PORT", gatewayRunCommand},
		{"gateway status", "", "Say whether the gateway is running", gatewayStatusCommand},
		{"gateway stop", "", "Stop the gateway and unload its models", gatewayStopCommand},
	})
}

// shortForms are first words that stand for a whole command.
var shortForms = map[string]string{
	"": "tui", "gateway": "gateway run", "status": "gateway status", "models": "models list", "tasks": "tasks list", "skill": "skill list",
	"memory": "memory show", "notes": "notes list", "conversations": "conversations list", "tools": "tools list",
}

// A wrongCall is a mistake in the arguments.
type wrongCall struct{ error }

func wrongCallf(format string, args ...any) error { return wrongCall{fmt.Errorf(format, args...)} }

// errReported is a failure that the command has already worded.
var errReported = errors.New("reported")

// Main runs the command that args name, and returns the exit code.
func Main(args []string) int {
	if len(args) > 0 && args[0] == speech.WorkerCommand {
		speech.ServeWorker()
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	err := dispatch(ctx, args)
	_, wrong := errors.AsType[wrongCall](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return exitInterrupted
	case errors.Is(err, errReported):
		return exitFailure
	case errors.Is(err, gateway.ErrTaken):
		return api.ExitTaken
	case wrong:
		complain(err.Error() + " (see qwenaudio --help)")
		return exitWrongCall
	}
	complain(err.Error())
	return exitFailure
}

func dispatch(ctx context.Context, args []string) error {
	if len(args) > 0 && args[0] == "help" {
		args = append(slices.Clone(args[1:]), "--help")
	}
	if len(args) > 0 && (args[0] == "--help" || args[0] == "-h") {
		fmt.Print(overview())
		return nil
	}
	if len(args) > 0 && args[0] == "--version" {
		fmt.Println("qwenaudio", api.Version)
		return nil
	}
	chosen, args, err := choose(args)
	if err != nil {
		return err
	}
	flags := pflag.NewFlagSet(chosen.name, pflag.ContinueOnError)
	flags.SortFlags = false
	run := chosen.define(flags)
	help := flags.BoolP("help", "h", false, "show this help")
	if err := flags.Parse(args); err != nil {
		return wrongCall{err}
	}
	if *help {
		fmt.Print(commandHelp(chosen, flags))
		return nil
	}
	if chosen.operands == "" && flags.NArg() > 0 {
		return wrongCallf("%q is not a command or option of `qwenaudio %s`", flags.Arg(0), strings.Fields(chosen.name)[0])
	}
	return run(ctx, flags.Args())
}

// choose finds the command that the leading words name, and returns the other arguments.
func choose(args []string) (command, []string, error) {
	words := 0
	for words < min(len(args), 2) && !strings.HasPrefix(args[words], "-") {
		words++
	}
	for n := words; n >= min(words, 1); n-- {
		name := strings.Join(args[:n], " ")
		for _, candidate := range commands() {
			if candidate.name == name || candidate.name == shortForms[name] {
				return candidate, args[n:], nil
			}
		}
	}
	return command{}, nil, wrongCallf("there is no command %q", args[0])
}

// complain writes to standard error. The message may quote outside text.
func complain(message string) {
	for line := range strings.Lines(plain.Text(message)) {
		fmt.Fprintln(os.Stderr, "qwenaudio:", strings.TrimRight(line, "\n"))
	}
}
