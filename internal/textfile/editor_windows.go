package textfile

import (
	"os/exec"

	"qwenaudio/internal/proc"
)

const defaultEditor = "notepad"

func edit(editor, path string) *exec.Cmd {
	cmd := exec.Command(editor)
	proc.UseShell(cmd, editor+` "%QWAUDIO_EDITED%"`)
	cmd.Env = append(cmd.Environ(), "QWAUDIO_EDITED="+path)
	return cmd
}
