package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/wire"
)

func askCommand(flags *pflag.FlagSet) action {
	in := flags.String("audio", "", "ask with the speech in `IN.wav`; - is standard input")
	out := flags.String("out", "", "also speak the answer into `OUT.wav`")
	asJSON := flags.Bool("json", false, "print the events, one a line, instead of the answer")
	wait := flags.Bool("wait", false, "also wait for the tasks that it starts, and print their results")
	dry := flags.Bool("dry-run", false, "do nothing, but print the calls that each line of standard input would make")
	var where connectionFlags
	where.define(flags)
	return func(ctx context.Context, words []string) error {
		if *dry && (*in != "" || *out != "" || *wait || where.session != "" || where.resume) {
			return wrongCallf("--dry-run takes each line as a fresh typed conversation, so it cannot go with --audio, --out, --wait, --session or --continue")
		}
		settings, err := openConfig()
		if err != nil {
			return err
		}
		c, err := where.resolve(settings)
		if err != nil {
			return err
		}
		if *dry {
			return dryRun(ctx, c.gateway, words)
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
		reply.work = &errands{ctx: ctx, gateway: c.gateway, turnID: reply.turnID, wait: *wait, asJSON: *asJSON, open: map[string]bool{}}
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
