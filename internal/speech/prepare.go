package speech

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"qwenaudio/internal/safefile"
	"qwenaudio/internal/speech/sentence"
	"qwenaudio/internal/speech/sherpa"
	"qwenaudio/internal/speech/whisper"
)

// format must change whenever a family's conversion writes something different.
func (f family) format() int {
	if f == familyWhisper || f == familyPiper {
		return 3
	}
	return 2
}

// A family is a kind of model, told from its files.
type family int

const (
	familyWhisper family = iota
	familySenseVoice
	familyPiper
	familyKokoro
	familySentence
)

// A model is one that is ready to load.
type model struct {
	Family           family
	Source, Prepared string
}

// Prepare converts the models that need it. Several processes may call it at once.
func Prepare(spec Spec) error {
	_, err := prepare(spec)
	return err
}

func prepare(spec Spec) (s setup, err error) {
	s = setup{Spec: spec, Recognizer: model{Family: familyWhisper, Source: spec.Recognizer},
		Voice: model{Family: familyPiper, Source: spec.Voice}, Embedder: model{Family: familySentence, Source: spec.Embedder}}
	if sherpa.IsSenseVoice(spec.Recognizer) {
		s.Recognizer.Family = familySenseVoice
	}
	if info, err := os.Stat(spec.Voice); err == nil && info.IsDir() {
		s.Voice.Family = familyKokoro
	}
	for p, m := range []*model{partRecognizer: &s.Recognizer, partVoice: &s.Voice, partEmbedder: &s.Embedder} {
		if m == nil || m.Source == "" {
			continue
		}
		if m.Prepared, err = m.convertInto(spec.CacheDir); err != nil {
			return s, fmt.Errorf("cannot use %s: %w", spec.name(part(p)), err)
		}
	}
	return s, nil
}

// convertInto returns the folder under cacheDir that holds the model's converted form, making it if need be.
func (m model) convertInto(cacheDir string) (string, error) {
	source, err := filepath.Abs(m.Source)
	if err != nil {
		return "", err
	}
	version, err := fingerprint(source, m.Family.format())
	if err != nil {
		return "", err
	}
	home := filepath.Join(cacheDir, filepath.Base(source)+"-"+digest(source))
	target := filepath.Join(home, version)
	if _, err := os.Stat(target); err == nil {
		return target, nil
	}
	if err := os.MkdirAll(cacheDir, safefile.DirMode); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(cacheDir, ".lock"), flock.SetPermissions(safefile.FileMode))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if _, err := os.Stat(target); err == nil {
		return target, nil
	}
	// Whatever is in home is for an older source, or was left half done.
	partial := filepath.Join(home, "partial")
	if err := errors.Join(os.RemoveAll(home), os.MkdirAll(partial, safefile.DirMode)); err != nil {
		return "", err
	}
	if err := m.convert(partial); err != nil {
		return "", errors.Join(err, os.RemoveAll(home))
	}
	return target, os.Rename(partial, target)
}

func (m model) convert(target string) error {
	switch m.Family {
	case familySenseVoice:
		return sherpa.PrepareSenseVoice(m.Source, target)
	case familyPiper:
		return sherpa.PreparePiper(m.Source, target)
	case familyKokoro:
		return sherpa.PrepareKokoro(m.Source, target)
	case familySentence:
		return sentence.Convert(m.Source, target)
	default:
		return whisper.Convert(m.Source, target)
	}
}

// fingerprint changes when the model at source does. It reads no content, so it is quick.
func fingerprint(source string, format int) (string, error) {
	info, err := os.Stat(source)
	if err != nil {
		return "", err
	}
	paths := []string{source, source + ".json"}
	if info.IsDir() {
		entries, err := os.ReadDir(source)
		if err != nil {
			return "", err
		}
		paths = nil
		for _, entry := range entries {
			paths = append(paths, filepath.Join(source, entry.Name()))
		}
	}
	stamp := fmt.Appendln(nil, format, sherpa.Version)
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && !info.IsDir() && !strings.HasPrefix(info.Name(), ".") {
			stamp = fmt.Appendln(stamp, info.Name(), info.Size(), info.ModTime().UnixNano())
		}
	}
	return digest(string(stamp)), nil
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return fmt.Sprintf("%x", sum[:6])
}
