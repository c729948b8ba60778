package config

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"unicode"
)

// Dirs are the user's directories. They come from the environment alone, before any file is read.
type Dirs struct {
	// Runtime holds one gateway's state: its locks, logs and conversations.
	Runtime string
	// Data holds what every edition shares: settings and the Markdown documents.
	Data string
}

// FindDirs resolves the directories without creating them.
func FindDirs() (Dirs, error) {
	runtime := os.Getenv("QWAUDIO_CONFIG_DIR")
	if runtime == "" {
		base := os.Getenv("XDG_CONFIG_HOME")
		if base == "" {
			home, err := os.UserHomeDir()
			if err != nil {
				return Dirs{}, errors.New("there is no home directory: set HOME or QWAUDIO_CONFIG_DIR")
			}
			base = filepath.Join(home, ".config")
		}
		runtime = filepath.Join(base, "qwaudio")
	}
	runtime, err := filepath.Abs(runtime)
	if err != nil {
		return Dirs{}, err
	}
	data, err := filepath.Abs(cmp.Or(os.Getenv("QWAUDIO_DATA_DIR"), runtime))
	return Dirs{Runtime: runtime, Data: data}, err
}

// UseAssistant points QWAUDIO_CONFIG_DIR at the named assistant's own directory, for this process and those that it starts.
func UseAssistant(name string) error {
	if name == "" || len(name) > 64 || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }) {
		return errors.New("an assistant's name must have 1 to 64 letters, digits, hyphens or underscores")
	}
	dirs, err := FindDirs()
	if err != nil {
		return err
	}
	return os.Setenv("QWAUDIO_CONFIG_DIR", filepath.Join(dirs.assistantsDir(), name))
}

func (d Dirs) assistantsDir() string { return filepath.Join(d.Runtime, "assistants") }

// Assistants are the directories of the named assistants.
func (d Dirs) Assistants() (all []Dirs) {
	entries, _ := os.ReadDir(d.assistantsDir())
	for _, entry := range entries {
		own := filepath.Join(d.assistantsDir(), entry.Name())
		if info, err := os.Stat(own); err != nil || !info.IsDir() {
			continue
		}
		if os.Getenv("QWAUDIO_DATA_DIR") == "" {
			all = append(all, Dirs{Runtime: own, Data: own})
		} else {
			all = append(all, Dirs{Runtime: own, Data: d.Data})
		}
	}
	return all
}

// File is the path of config.env.
func (d Dirs) File() string { return filepath.Join(d.Data, "config.env") }

// Conversations is where conversations are stored.
func (d Dirs) Conversations() string { return filepath.Join(d.Runtime, "conversations") }

// Tasks is the path of the task file.
func (d Dirs) Tasks(values Values) string {
	return cmp.Or(values.Get(TaskPath), filepath.Join(d.Runtime, "tasks.json"))
}

// Lists is the path of the named lists.
func (d Dirs) Lists(values Values) string {
	return cmp.Or(values.Get(NotesPath), filepath.Join(d.Data, "frontend-notes.json"))
}

// Heartbeat is the path of the heartbeat's checklist.
func (d Dirs) Heartbeat() string { return filepath.Join(d.Data, "HEARTBEAT.md") }

// Workspace is for tasks that have no project, unless their agent has one of its own.
func (d Dirs) Workspace() string { return filepath.Join(d.Data, "workspace") }

// Usage is the file that records each call of a model.
func (d Dirs) Usage() string { return filepath.Join(d.Runtime, "usage.jsonl") }

// DefaultModelDir is in the user's cache directory, or in fallback if there is none.
func DefaultModelDir(fallback string) string {
	cache, _ := os.UserCacheDir()
	return filepath.Join(cmp.Or(cache, fallback), "qwaudio", "models")
}

// Checkout is the source checkout that holds this binary, at its root or in
// bin/, or else empty. The current directory never counts: a cloned repository
// must not choose our commands or endpoints.
func Checkout() string {
	binary, err := os.Executable()
	if err == nil {
		binary, err = filepath.EvalSymlinks(binary)
	}
	if err != nil {
		return ""
	}
	dir := filepath.Dir(binary)
	if filepath.Base(dir) == "bin" {
		dir = filepath.Dir(dir)
	}
	module, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
	if words := strings.Fields(string(module)); len(words) > 1 && words[0] == "module" && words[1] == "qwenaudio" {
		return dir
	}
	return ""
}

// Locale is the user's locale as a language tag, such as "zh-CN".
func Locale() string {
	locale, _, _ := strings.Cut(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG"), systemLocale()), ".")
	if locale == "" || locale == "C" || locale == "POSIX" {
		return "en"
	}
	return strings.ReplaceAll(locale, "_", "-")
}
