package widget

import (
	"github.com/charmbracelet/x/ansi"

	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
)

// Path fits an outside path into width, and keeps its end.
func Path(path string, width int) string {
	path = plain.Line(theme.Path(path))
	if excess := ansi.StringWidth(path) - width; excess > 0 {
		return ansi.TruncateLeft(path, excess+1, "…")
	}
	return path
}
