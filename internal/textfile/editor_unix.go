//go:build unix

package textfile

import "os/exec"

const defaultEditor = "vi"

func edit(editor, path string) *exec.Cmd {
	return exec.Command("/bin/sh", "-c", editor+` "$1"`, editor, path)
}
