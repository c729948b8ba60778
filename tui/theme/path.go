package theme

import (
	"os"
	"strings"
)

// Path writes the home directory at the start of path as a tilde.
func Path(path string) string {
	home, _ := os.UserHomeDir()
	if rest, ok := strings.CutPrefix(path, home); ok && len(home) > 1 && (rest == "" || rest[0] == '/') {
		return "~" + rest
	}
	return path
}
