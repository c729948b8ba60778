package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/wire"
)

func askCommand(flags *pflag.FlagSet) action {
	in := flags.String("audio", "", "ask with the speech in `IN.wav`; - is standard input")
	out := flags.String("out", "", "also speak the answer into `OUT.wav`")
	asJSON := flags.Bool("json", false, "print the events, one a line, instead of the answer")
	var where connectionFlags
	where.define(flags)
	return func(ctx context.Context, words []string) error {
		settings, err := openConfig()
		if err != nil {
			return err
		}
		c, err := where.resolve(settings)
		if err != nil {
			return err
		}
		if err := checkOutput(*out, *in); err != nil {
			return err
		}
		asked, err := readQuestion(ctx, words, *in)
		if err != nil {
			return err
		}
		conn, err := c.gateway.Dial(ctx, c.sessionID)
		if err != nil {
			return err
		}
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

		c.hello.NoDevice, c.hello.OutputEnabled, c.hello.InputEnabled = true, new(*out != ""), new(*in != "")
		conn.Send(api.Event{Type: api.Connect, Hello: &c.hello})
		reply := answer{turnID: "ask_" + c.hello.ClientInstanceID, asJSON: *asJSON, source: *in}
		asked.send(conn, reply.turnID)
		if err := reply.receive(conn); err != nil || *out == "" {
			return err
		}
		return reply.save(*out)
	}
}

// checkOutput fails before the work is done rather than after.
func checkOutput(out, in string) error {
	if out == "" {
		return nil
	}
	if out == "-" {
		return wrongCallf("--out takes a file's name, since standard output has the answer's text")
	}
	if info, err := os.Stat(filepath.Dir(out)); err != nil || !info.IsDir() {
		return fmt.Errorf("cannot write %s: there is no such directory", out)
	}
	target, err := os.Stat(out)
	if err != nil {
		return nil
	}
	if source, err := os.Stat(in); err == nil && os.SameFile(source, target) {
		return wrongCallf("--out would overwrite the question in %s", in)
	}
	if target.IsDir() {
		return fmt.Errorf("cannot write %s: it is a directory", out)
	}
	return nil
}

func (q question) send(conn *wire.Conn, turnID string) {
	if q.text != "" {
		conn.Send(api.Event{Type: api.InputMessage, TurnID: turnID, Text: q.text, Parts: q.files})
		return
	}
	conn.Send(api.Event{Type: api.InputStart, TurnID: turnID})
	for second := range slices.Chunk(q.speech, api.InputRate) {
		conn.Send(api.Event{Type: api.AudioAppend, Audio: audio.Bytes(second)})
	}
	conn.Send(api.Event{Type: api.InputCommit})
}

// An answer prints one turn's events.
type answer struct {
	turnID string
	asJSON bool
	source string // the WAV file, if the question was spoken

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
		if event.Type == api.TurnDone {
			return a.failure
		}
	}
}

func (a *answer) print(event api.Event) (err error) {
	switch text := plain.Text(event.Content); {
	case event.Type == api.TranscriptFinal && event.Role == api.User && a.source != "":
		fmt.Fprintln(os.Stderr, "heard:", plain.Line(text))
	case event.Type == api.TranscriptDelta && event.Role == api.Assistant && text != "":
		_, err = fmt.Print(text)
		a.midLine = !strings.HasSuffix(text, "\n")
	case event.Type == api.Warning:
		complain(event.Message)
	}
	return err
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
