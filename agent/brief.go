package agent

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"qwenaudio/agent/backend"
	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/safefile"
)

// minSecretLength passes over placeholders such as "ollama", which are ordinary words too.
const minSecretLength = 12

// A brief is what a task needs, besides its record, to run on a later gateway. It holds no secret.
type brief struct {
	Locale      string        `json:"locale,omitempty"`
	Preferences string        `json:"preferences,omitempty"`
	Recent      []api.Message `json:"recent,omitempty"`
	Files       []attachment  `json:"files,omitempty"`
	// Standing is the user's directory, below the project.
	Standing string `json:"standing,omitempty"`
	// Settings and Programs are the part of the client's world that decides which agent runs, and how freely.
	Settings map[string]string `json:"settings,omitempty"`
	Programs map[string]string `json:"programs,omitempty"`
}

type attachment struct {
	Name string `json:"name"`
	MIME string `json:"mime"`
	Path string `json:"path"`
	Data []byte `json:"-"`
}

func newBrief(request Request, r *record) brief {
	b := brief{Locale: request.Locale, Preferences: request.Preferences(), Settings: map[string]string{}, Programs: map[string]string{}}
	for _, message := range request.Recent {
		b.Recent = append(b.Recent, api.Message{Role: message.Role, Content: plain.Clip(message.Content, messageLength)})
	}
	for _, file := range request.Files {
		b.Files = append(b.Files, attachment(file))
	}
	if below, ok := strings.CutPrefix(safefile.Resolved(request.Directory), r.Project+string(filepath.Separator)); ok && r.InGit {
		b.Standing = below
	}
	settings := request.World.Settings
	kept := []*config.Setting{config.Backend, config.BackendModel, config.PermissionMode, config.BackendRole, config.BackendShared,
		config.BackendForward, config.ACPForward, config.TaskLimit, config.TaskOwnerLimit}
	if command := settings.Get(config.ACPCommand) + settings.Get(config.ACPArguments); !soundsSecret(command) {
		kept = append(kept, config.ACPCommand, config.ACPArguments)
	}
	for _, setting := range kept {
		b.Settings[setting.Name] = settings[setting.Name] // an empty one too: the later gateway's `full` must not apply
	}
	for name := range strings.FieldsSeq(backend.Toolchain) {
		b.Programs[name] = request.World.Environment[name] // likewise, or it would install into another project's environment
	}
	for name, value := range request.World.Environment {
		if strings.HasSuffix(name, "_BIN") && filepath.IsAbs(value) {
			b.Programs[name] = value
		}
	}
	return b
}

// restore is the client's world as far as it was kept. The rest, and every key, is the gateway's own.
func (b brief) restore(own backend.World) backend.World {
	world := backend.World{Settings: maps.Clone(own.Settings), Environment: maps.Clone(own.Environment), Dirs: own.Dirs}
	maps.Copy(world.Settings, b.Settings)
	maps.Copy(world.Environment, b.Programs)
	return world
}

// keepFiles writes out the attachments that are nowhere on disk.
func (b brief) keepFiles(dir string) error {
	for i := range b.Files {
		if file := &b.Files[i]; file.Path == "" {
			file.Path = filepath.Join(dir, fmt.Sprintf("%d%.16s", i+1, filepath.Ext(file.Name)))
			if err := safefile.Create(file.Path, file.Data); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b brief) attachments() (files []backend.File) {
	for _, file := range b.Files {
		files = append(files, backend.File(file))
	}
	return files
}

// soundsSecret reports a variable's name or a command line that may hold a credential.
func soundsSecret(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc([]string{"key", "token", "secret", "passw", "credential", "bearer", "-auth", " sk-", `"sk-`, "://"}, func(sign string) bool {
		return strings.Contains(text, sign)
	})
}

// newMask blanks a world's keys, which a command such as `env` would bring into our files.
func newMask(world backend.World) *strings.Replacer {
	secrets := world.Settings.Secrets()
	for name, value := range world.Environment {
		if soundsSecret(name) && !filepath.IsAbs(value) {
			secrets = append(secrets, value)
		}
	}
	var pairs []string
	for _, secret := range secrets {
		if len(secret) >= minSecretLength {
			pairs = append(pairs, secret, "[REDACTED]")
		}
	}
	return strings.NewReplacer(pairs...)
}
