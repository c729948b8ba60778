//go:build unix

package tui

import (
	"os"
	"os/exec"

	"github.com/charmbracelet/x/ansi"

	"qwenaudio/internal/proc"
)

// restoreScript undoes our modes if its input ends with no word from us. It leaves
// the line settings alone once they are no longer raw: a shell has then made its own.
const restoreScript = `read -r _ && exit
printf %s "$1"
exec <&1
case $(stty -a) in *-opost*) stty opost icrnl ixon icanon isig iexten echo ;; esac`

// guardTerminal leaves a process that restores the terminal should we be killed, or crash in native code.
func guardTerminal() (dismiss func()) {
	undo := ansi.KittyKeyboard(0, 1) + ansi.ResetModifyOtherKeys + ansi.ResetMode(ansi.ModeSynchronizedOutput, ansi.ModeMouseButtonEvent,
		ansi.ModeMouseExtSgr, ansi.ModeFocusEvent, ansi.ModeBracketedPaste, ansi.ModeAltScreenSaveCursor) + ansi.ShowCursor + ansi.ResetStyle
	guard := exec.Command("/bin/sh", "-c", restoreScript, "qwenaudio-guard", undo)
	guard.Env, guard.Stdout = []string{"PATH=" + os.Getenv("PATH") + ":/usr/bin:/bin"}, os.Stdout
	lifeline, err := guard.StdinPipe()
	var ended <-chan error
	if err == nil {
		ended, err = proc.Detach(guard) // out of reach of a signal to our job
	}
	if err != nil {
		return func() {} // the screen works without it
	}
	return func() {
		_, _ = lifeline.Write([]byte("\n"))
		<-ended
	}
}
