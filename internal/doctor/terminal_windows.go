package doctor

import (
	"context"
	"os"

	"github.com/charmbracelet/x/term"
	"golang.org/x/sys/windows"
)

func inForeground(tty *os.File) bool {
	return term.IsTerminal(tty.Fd()) && term.IsTerminal(os.Stdout.Fd())
}

// screenOf is out, since a console's input cannot be written to.
func screenOf(_, out *os.File) *os.File { return out }

func readable(ctx context.Context, tty *os.File) bool {
	const milliseconds = 50
	for ctx.Err() == nil {
		if state, _ := windows.WaitForSingleObject(windows.Handle(tty.Fd()), milliseconds); state == windows.WAIT_OBJECT_0 {
			return true
		}
	}
	return false
}
