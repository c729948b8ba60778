package doctor

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"qwenaudio/config"
)

// Terminal asks the terminal on in whether it reports key releases.
func Terminal(ctx context.Context, in, out *os.File) []Finding {
	// A pager at the end of a pipe would take the answer, and a background job that asked would be stopped.
	info, _ := out.Stat()
	if !inForeground(in) || info != nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return []Finding{notef("there is no terminal to ask").fix("run `qwenaudio doctor` in the one that you talk in, with no pipe")}
	}
	const advice = "tap the key to start and to stop, with %s=tap, or use a terminal with the kitty keyboard protocol"
	switch reports, err := reportsReleases(ctx, in, screenOf(in, out)); {
	case err != nil:
		return []Finding{notef("the terminal did not say whether it reports key releases (%v)", err).fix(advice, config.TalkMode.Name)}
	case reports:
		return []Finding{okf("it reports key releases")}
	case os.Getenv("TMUX") != "":
		return []Finding{notef("tmux reports no key releases, so the end of a hold is noticed a moment late").fix("talk outside tmux, or tap the key to start and to stop")}
	default:
		return []Finding{notef("it reports no key releases, so the end of a hold is noticed a moment late").fix(advice, config.TalkMode.Name)}
	}
}

// reportsReleases turns the reports on, reads back what took effect, and turns them off.
// Every terminal answers the last question, so no wait is needed for one that ignores the rest.
func reportsReleases(ctx context.Context, tty, screen *os.File) (reports bool, err error) {
	state, err := term.MakeRaw(tty.Fd())
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, term.Restore(tty.Fd(), state)) }()
	question := ansi.PushKittyKeyboard(ansi.KittyDisambiguateEscapeCodes|ansi.KittyReportEventTypes) + ansi.RequestKittyKeyboard +
		ansi.PopKittyKeyboard(1) + ansi.RequestPrimaryDeviceAttributes
	if _, err := screen.WriteString(question); err != nil {
		return false, err
	}
	answered, parser := false, ansi.NewParser()
	parser.SetHandler(ansi.Handler{HandleCsi: func(command ansi.Cmd, params ansi.Params) {
		if flags, _, _ := params.Param(0, 0); command.Prefix() == '?' {
			reports = reports || command.Final() == 'u' && flags&ansi.KittyReportEventTypes != 0
			answered = answered || command.Final() == 'c'
		}
	}})
	for next := make([]byte, 1); !answered; parser.Advance(next[0]) {
		if !readable(ctx, tty) {
			return false, errors.New("no answer came")
		}
		if _, err := tty.Read(next); err != nil {
			return false, err
		}
	}
	return reports, nil
}
