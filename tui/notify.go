package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"qwenaudio/internal/plain"
)

const longestNotification = 200

// notification rings the bell, and asks the terminal to tell the desktop. Both travel with the output, so they work over SSH.
func notification(env tea.EnvMsg, message string) string {
	message = plain.Clip(plain.Line(message), longestNotification)
	term := env.Getenv("TERM")
	var sequence string
	switch {
	case strings.Contains(term, "kitty"), env.Getenv("KITTY_WINDOW_ID") != "":
		sequence = "\x1b]99;;" + name + ": " + message + "\x1b\\"
	case strings.HasPrefix(term, "foot"), strings.HasPrefix(term, "rxvt"), env.Getenv("VTE_VERSION") != "", env.Getenv("KONSOLE_VERSION") != "":
		sequence = "\x1b]777;notify;" + name + ";" + strings.ReplaceAll(message, ";", ",") + "\x1b\\"
	default:
		sequence = ansi.Notify(name + ": " + message)
	}
	if env.Getenv("TMUX") != "" || strings.HasPrefix(term, "tmux") {
		sequence = ansi.TmuxPassthrough(sequence)
	}
	return sequence + "\a"
}
