package textfile

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
)

// Editor opens path in the user's editor. The shell reads the editor's command, which may have options, but not the path.
func Editor(path string) *exec.Cmd {
	return edit(cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), defaultEditor), path)
}
