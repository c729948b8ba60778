package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/wire"
)

// An answer prints one turn's events.
type answer struct {
	turnID string
	asJSON bool
	source string // the WAV file, if the question was spoken
	work   *errands

	done    bool
	midLine bool
	speech  []int16
	failure error
}

func (a *answer) receive(conn *wire.Conn) error {
	defer a.endLine()
	for {
		event, err := conn.Receive()
		if err != nil {
			return errors.New("the gateway stopped before the answer was complete")
		}
		if event.TurnID != "" && event.TurnID != a.turnID {
			continue // another client's, in the same conversation
		}
		if a.asJSON {
			err = printJSON(event)
		} else {
			err = a.print(event)
		}
		if a.note(event); err != nil {
			return err
		}
		if a.work.concern(event) {
			a.endLine()
			a.work.follow(event)
		}
		if a.done = a.done || event.Type == api.TurnDone; a.done && a.work.settled() {
			return errors.Join(a.failure, a.work.failure)
		}
	}
}

func (a *answer) print(event api.Event) (err error) {
	switch text := plain.Text(event.Content); {
	case event.Type == api.TranscriptFinal && event.Role == api.User && a.source != "":
		lang.Fprintf(os.Stderr, "heard: %s\n", plain.Line(text))
	case event.Type == api.TranscriptDelta && event.Role == api.Assistant && text != "":
		_, err = fmt.Print(text)
		a.midLine = !strings.HasSuffix(text, "\n")
	case event.Type == api.TranscriptFinal && len(event.Citations) > 0:
		a.endLine()
		_, err = fmt.Print(sourceList(event.Citations))
	case event.Type == api.ToolStarted && event.Tool.SentTo != "":
		a.endLine()
		fmt.Fprintln(os.Stderr, plain.Line(lang.Sprintf("%s: %s (sent to %s)", event.Tool.Name, event.Tool.Subject, event.Tool.SentTo)))
	case event.Type == api.ToolDone && event.Tool.Failed:
		a.endLine()
		complain(event.Tool.Name + ": " + event.Tool.Problem)
	case event.Type == api.Warning:
		complain(event.Message)
	case event.Type == api.ToolServers:
		for _, server := range event.Servers {
			if server.Problem != "" {
				complain(server.Name + ": " + server.Problem)
			}
		}
	}
	return err
}

func sourceList(sources []api.Citation) string {
	var list strings.Builder
	lang.Fprintf(&list, "\nSources\n")
	for _, source := range sources {
		fmt.Fprintf(&list, "  [%d] %s — %s\n", source.Number, plain.Line(source.Title), plain.Line(source.URL))
	}
	return list.String()
}

func (a *answer) note(event api.Event) {
	switch {
	case event.Type == api.AudioDelta:
		a.speech = append(a.speech, audio.Samples(event.Audio)...)
	case event.Type == api.Error:
		a.failure = errors.New(event.Message)
	case event.Type == api.TranscriptDiscard && event.Reason == api.NoSpeech:
		a.failure = fmt.Errorf("no speech was heard in %s", a.source)
	case event.Type == api.ResponseInterrupted || event.Reason == api.Cancelled:
		a.failure = errors.New("another client of this conversation interrupted the answer")
	}
}

func (a *answer) endLine() {
	if a.midLine {
		fmt.Println()
	}
	a.midLine = false
}

func (a *answer) save(path string) error {
	var wav bytes.Buffer
	if err := audio.WriteWAV(&wav, a.speech, api.OutputRate); err != nil {
		return err
	}
	if len(a.speech) == 0 {
		complain(path + " is silent: the answer has nothing to read aloud, or the speech models are not installed")
	}
	return os.WriteFile(path, wav.Bytes(), 0o666)
}
