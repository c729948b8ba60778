package doctor

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"

	"qwenaudio/config"
)

// A Stray is a file of the Node edition's later layout, and the setting that would reach it.
type Stray struct {
	Setting *config.Setting
	Path    string
}

// Command makes the setting.
func (s Stray) Command() string {
	return shellquote.Join("qwenaudio", "config", "set", s.Setting.Name, s.Path)
}

// LaterLayout finds the files that later Node editions keep in data/ and state/, and that no setting reaches yet.
// QWAUDIO_DATA_DIR would not do: here it moves config.env too, which they leave at the top.
func LaterLayout(settings *config.Config) (strays []Stray) {
	// Those editions take these two from config.env as well.
	folder := func(variable, usual string) string {
		dir := cmp.Or(settings.Environment[variable], usual)
		if filepath.IsAbs(dir) {
			return dir
		}
		return filepath.Join(settings.Dirs.Runtime, dir)
	}
	data, state := folder("QWAUDIO_DATA_DIR", "data"), folder("QWAUDIO_STATE_DIR", "state")
	for _, file := range []struct {
		setting            *config.Setting
		theirs, ours, name string
	}{
		{config.UserPath, data, settings.Dirs.Data, "USER.md"},
		{config.MemoryPath, data, settings.Dirs.Data, "MEMORY.md"},
		{config.NotesPath, data, settings.Dirs.Data, "frontend-notes.json"},
		{config.TaskPath, state, settings.Dirs.Runtime, "tasks.json"},
	} {
		path := filepath.Join(file.theirs, file.name)
		theirs, err := os.Stat(path)
		ours, _ := os.Stat(filepath.Join(file.ours, file.name))
		if _, set := settings.Sources[file.setting]; err == nil && !set && !os.SameFile(theirs, ours) {
			strays = append(strays, Stray{file.setting, path})
		}
	}
	return strays
}

func strayFindings(settings *config.Config) []Finding {
	var commands []string
	for _, stray := range LaterLayout(settings) {
		commands = append(commands, stray.Command())
	}
	if commands == nil {
		return nil
	}
	return []Finding{faultf("the Node edition keeps files in its data/ and state/ folders, which are not read from there").fix("%s", strings.Join(commands, "\n"))}
}
