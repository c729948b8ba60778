package models

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"qwenaudio/internal/models/hub"
	"qwenaudio/internal/ollama"
)

const maxName = 1024

// lookUp reads what the user wrote for a part. An empty kind takes any.
func lookUp(text string, kind Kind) (model, error) {
	if len(text) > maxName {
		return model{}, fmt.Errorf("a model's name may have at most %d bytes", maxName)
	}
	m, known := builtIn().part(text)
	if !known {
		var err error
		if m, err = outsideCatalog(text, kind); err != nil {
			return model{}, err
		}
	}
	if kind != "" && m.Kind != kind {
		return model{}, wrongKind(m.Name, m.Kind, kind)
	}
	return m, nil
}

func outsideCatalog(text string, kind Kind) (model, error) {
	switch {
	case IsPath(text):
		path, err := absolute(text)
		return model{Name: path, Kind: kind, Source: path}, err
	case !inLibrary(text):
		ref, err := hub.ParseRef(text)
		if m, known := builtIn().part(ref.String()); known {
			return m, nil
		}
		return model{Name: ref.String(), Kind: kind, Source: ref.String()}, err
	case kind != LLM && kind != "":
		return model{}, fmt.Errorf("there is no %s called %q: give a name from `qwenaudio models list`, a repository as OWNER/NAME, or a path that starts with / or ./", kind, text)
	default:
		_, err := ollama.ParseName(text, ollama.Library)
		name := strings.TrimSuffix(text, ":latest")
		if strings.Contains(text, "/") {
			name = text // without its tag it would read as a repository
		}
		return model{Name: name, Kind: LLM, Source: name}, err
	}
}

func wrongKind(name string, is, wanted Kind) error {
	return fmt.Errorf("%q cannot be the %s: its kind is %s", name, wanted, is)
}

// IsPath reports a model's name that stands for a file or folder of this machine.
func IsPath(text string) bool {
	first, _, _ := strings.Cut(filepath.ToSlash(text), "/")
	return filepath.IsAbs(text) || first == "." || first == ".." || first == "~"
}

// inLibrary tells an Ollama model, NAME or [OWNER/]NAME:TAG, from a repository, OWNER/NAME.
func inLibrary(text string) bool {
	return !strings.HasPrefix(text, hub.Endpoint) && (strings.Contains(text, ":") || !strings.Contains(text, "/"))
}

func absolute(path string) (string, error) {
	if first, rest, _ := strings.Cut(filepath.ToSlash(path), "/"); first == "~" {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	return filepath.Abs(path)
}

// local reports a model in the user's own files.
func (m model) local() bool { return filepath.IsAbs(m.Source) }

// slug is a name for the model that is safe as a folder and in Ollama, and no other model's.
func (m model) slug() string {
	const maxSlug = 48
	safe := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(m.Name))
	sum := sha256.Sum256([]byte(m.Name))
	return strings.TrimLeft(fmt.Sprintf("%s-%x", safe[max(0, len(safe)-maxSlug):], sum[:4]), "-")
}
