package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"github.com/tidwall/gjson"

	"qwenaudio/audio/portaudio"
	"qwenaudio/config"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/logging"
	"qwenaudio/internal/plain"
)

const followEvery = 200 * time.Millisecond

func logsCommand(flags *pflag.FlagSet) action {
	count := flags.IntP("lines", "n", 50, "show the last `N` lines, rather than 50")
	follow := flags.BoolP("follow", "f", false, "go on showing lines as they are written")
	asJSON := flags.Bool("json", false, "print the lines as they are stored")
	return func(ctx context.Context, _ []string) error {
		if *count < 0 {
			return wrongCallf("-n must be 0 or more")
		}
		settings, err := readConfig()
		if err != nil {
			return err
		}
		dir := logDir(settings)
		lines, reader, err := logging.Tail(dir, *count)
		defer reader.Close()
		if err == nil && len(lines) == 0 && *count > 0 {
			lang.Fprintf(os.Stderr, "Nothing has been logged in %s.\n", plain.Line(dir))
		}
		for {
			if err = cmp.Or(printLog(lines, *asJSON), err); err != nil || !*follow {
				return err
			}
			select {
			case <-ctx.Done():
				return nil // that is how following ends
			case <-time.After(followEvery):
				lines, err = reader.More()
			}
		}
	}
}

// logDir is where logs are, even if that setting is at fault.
func logDir(settings *config.Config) string {
	return cmp.Or(settings.Values.Get(config.LogDir), settings.Dirs.Runtime+"/logs")
}

func printLog(lines []logging.Line, asJSON bool) (err error) {
	for i := 0; i < len(lines) && err == nil; i++ {
		if asJSON {
			err = printJSON(json.RawMessage(lines[i].JSON))
		} else {
			_, err = fmt.Println(readableLine(lines[i]))
		}
	}
	return err
}

func readableLine(line logging.Line) string {
	record := gjson.ParseBytes(line.JSON)
	field := func(name string) string { return plain.Line(record.Get(name).String()) }
	text := fmt.Sprintf("%s %-5s %-7s %s", line.Time.Local().Format("2006-01-02 15:04:05.000"), strings.ToUpper(field("level")), field("component"), field("event"))
	if message := field("message"); message != "" {
		text += ": " + message
	}
	words := []string{text}
	for key, value := range record.ForEach {
		switch shown := value.String(); key.Str {
		case "time", "level", "component", "event", "message", "schema", "pid":
		default:
			if value.Type == gjson.String && (shown == "" || strings.ContainsAny(shown, " \n\t\"")) {
				shown = strconv.Quote(shown)
			}
			words = append(words, plain.Line(key.Str+"="+shown))
		}
	}
	return strings.Join(words, " ")
}

func newLog(component string, values config.Values, console io.Writer) *slog.Logger {
	options := logging.Options{
		Level: values.Get(config.LogLevel), MaxBytes: values.Int(config.LogMaxBytes), MaxFiles: values.Int(config.LogMaxFiles),
		Secrets: values.Secrets(),
	}
	if values.On(config.LogFile) {
		options.Dir = values.Get(config.LogDir)
	}
	if values.On(config.LogConsole) {
		options.Console = console
	}
	return logging.New(component, options)
}

// divertStderr sends what sound libraries write to the log instead of the screen. A crash is still reported there.
func divertStderr(log *slog.Logger) (restore func(), err error) {
	output, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	original, undo, err := portaudio.RedirectStderr(input)
	if err != nil {
		return nil, err
	}
	_ = debug.SetCrashOutput(original, debug.CrashOptions{})
	go io.Copy(logging.Lines(log, "native.output"), output) //nolint:errcheck // ends with the pipe
	return func() {
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{})
		undo()
	}, nil
}
