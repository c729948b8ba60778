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

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/footprint"
	"qwenaudio/internal/gateway"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/speech"
)

const (
	exitFailure     = 1
	exitWrongCall   = 2
	exitInterrupted = 130
)

// A command is one row of the table that feeds dispatch, help, completion and the man page.
type command struct {
	name     string // one word, or two for a subcommand
	operands string
	summary  string
	// define declares the flags, and returns what runs once they are parsed.
	define func(flags *pflag.FlagSet) action
}

type action func(ctx context.Context, operands []string) error

// A group is a heading of the help.
type group struct {
	title    string
	commands []command
}

func groups() []group {
	return []group{
		{"Talk", []command{
			{"tui", "", "Talk. This is what runs with no command", tuiCommand},
			{"ask", "[TEXT]", "Ask once, by text or WAV file, with no sound card", askCommand},
			{"talk", "[@SOURCE...]", "Drive the open screen's microphone from a hotkey", talkCommand},
		}},
		{"Work", slices.Concat(taskCommands(), scheduleCommands(), toolCommands())},
		{"Memory", slices.Concat(memoryCommands(), conversationCommands())},
		{"Set up", slices.Concat([]command{
			{"init", "", "Choose a voice, try the sound and pick an agent", initCommand},
		}, configCommands(), []command{
			{"models list", "", "Show the local voice's models", modelsListCommand},
			{"models pull", "[SET|MODEL]", "Download a set of models with its engines, or one model", modelsPullCommand},
			{"models rm", "SET|MODEL", "Delete a set or a model", modelsRemoveCommand},
			{"devices", "", "List microphones and speakers", devicesCommand},
		}, agentCommands())},
		{"Look after", slices.Concat([]command{
			{"doctor", "[TURN]", "Check the installation, and say how to mend each fault", doctorCommand},
			{"logs", "", "Show the logs of every part, merged by time", logsCommand},
			{"usage", "", "Show tokens and audio time by day, model and role", usageCommand},
		}, gatewayCommands(), []command{
			{"uninstall", "", "Remove the models, engines, agents and service, and keep your own files", uninstallCommand},
		})},
		{"Other machines", slices.Concat(remoteCommands(), accessCommands())},
	}
}

// shortForms are first words that stand for a whole command.
var shortForms = map[string]string{
	"": "tui", "gateway": "gateway run", "status": "gateway status", "models": "models list", "tasks": "tasks list", "schedule": "schedule list", "skill": "skill list",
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
		footprint.Shrink()
		speech.ServeWorker()
	}
	lang.Use(config.Locale())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	root := commandTree()
	root.SetArgs(append([]string{}, args...))
	chosen, err := root.ExecuteContextC(ctx)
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
		complain(lang.Sprintf("%v (see %s --help)", lang.Text(err.Error()), chosen.CommandPath()))
		return exitWrongCall
	}
	complain(err.Error())
	return exitFailure
}

// complain writes to standard error, in the user's language. The message may quote outside text.
func complain(message string) {
	for line := range strings.Lines(lang.Text(plain.Text(message))) {
		fmt.Fprintln(os.Stderr, "qwenaudio:", strings.TrimRight(line, "\n"))
	}
}
