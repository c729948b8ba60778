package widget

import (
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"qwenaudio/internal/plain"
)

// Path writes a path as people do, from their home. If it is wider than width, it keeps the end.
func Path(path string, width int) string {
	home, _ := os.UserHomeDir()
	if rest, ok := strings.CutPrefix(path, home); ok && len(home) > 1 && (rest == "" || rest[0] == '/') {
		path = "~" + rest
	}
	path = plain.Line(path)
	if excess := ansi.StringWidth(path) - width; excess > 0 {
		return ansi.TruncateLeft(path, excess+1, "…")
	}
	return path
}
