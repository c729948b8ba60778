package proc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// essentials are the variables without which few programs start. None is a secret.
const essentials = "SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT TEMP TMP USERNAME USERPROFILE APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES"

// addEssentials completes an environment that was picked by name. Of two values, the later counts.
func addEssentials(cmd *exec.Cmd) {
	var given []string
	for name := range strings.FieldsSeq(essentials) {
		if value := os.Getenv(name); value != "" {
			given = append(given, name+"="+value)
		}
	}
	cmd.Env = append(given, cmd.Environ()...)
}

// quoteBatch keeps the arguments of a batch file, such as npm.cmd, from being read as commands.
func quoteBatch(cmd *exec.Cmd) error {
	if extension := strings.ToLower(filepath.Ext(cmd.Path)); extension != ".cmd" && extension != ".bat" {
		return nil
	}
	words := append([]string{cmd.Path}, cmd.Args[1:]...)
	for i, word := range words {
		if strings.ContainsAny(word, "\"%\r\n") {
			return fmt.Errorf("%s is a batch file, which cannot be given a quote, a percent sign or a line break: name the program that it starts", cmd.Path)
		}
		slashes := len(word) - len(strings.TrimRight(word, `\`)) // the program behind it would take them to escape the quote
		words[i] = `"` + word + strings.Repeat(`\`, slashes) + `"`
	}
	UseShell(cmd, strings.Join(words, " "))
	return nil
}

// UseShell has cmd run a line in cmd.exe, which does not unquote as other programs do.
func UseShell(cmd *exec.Cmd, line string) {
	cmd.Path, cmd.Err = filepath.Join(os.Getenv("SYSTEMROOT"), "System32", "cmd.exe"), nil
	attributes(cmd).CmdLine = `cmd.exe /d /v:off /s /c "` + line + `"`
}
