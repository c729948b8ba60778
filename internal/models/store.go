package models

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"qwenaudio/internal/models/engines"
	"qwenaudio/internal/models/hub"
	"qwenaudio/internal/models/machine"
	"qwenaudio/internal/ollama"
	"qwenaudio/internal/safefile"
)

const lockRetry = 50 * time.Millisecond

// A Store is the model directory. Any number of processes may use it at once.
type Store struct {
	dir                   string
	hubEndpoint, hubToken string
	log                   io.Writer

	defaultHub, mirror, library string
	machine                     func() machine.Machine
}

// Open touches nothing on disk.
func Open(o Options) *Store {
	dir := o.Dir
	if path, err := absolute(dir); err == nil { // child processes have other working directories
		dir = path
	}
	return &Store{
		dir: dir, hubEndpoint: o.HubEndpoint, hubToken: o.HubToken, log: o.Log,
		defaultHub: hub.Endpoint, mirror: "https://" + MirrorHost, library: ollama.Library, machine: sync.OnceValue(machine.This),
	}
}

// Dir is the model directory.
func (s *Store) Dir() string { return s.dir }

func (s *Store) downloads() string   { return filepath.Join(s.dir, "downloads") }
func (s *Store) converted() string   { return filepath.Join(s.dir, "converted") }
func (s *Store) currentFile() string { return filepath.Join(s.dir, "current") }
func (s *Store) lockFile() string    { return filepath.Join(s.dir, "lock") }
func (s *Store) llms() ollama.Store  { return ollama.Store(filepath.Join(s.dir, "ollama")) }

func (s *Store) engines() (sherpa, espeak, server engines.Engine) {
	dir := filepath.Join(s.dir, "engines")
	return engines.Sherpa(dir, s.machine()), engines.Espeak(dir), engines.Ollama(dir, s.machine())
}

func (s *Store) allEngines() []engines.Engine {
	sherpa, espeak, server := s.engines()
	return []engines.Engine{sherpa, espeak, server}
}

// lastPulled names the set that is used by default, if one was pulled.
func (s *Store) lastPulled() string {
	name, _ := os.ReadFile(s.currentFile())
	return strings.TrimSpace(string(name))
}

func (s *Store) ollamaOptions() ollama.Options {
	_, _, server := s.engines()
	return ollama.Options{
		Binary: server.Path(), Store: string(s.llms()), ContextTokens: ollama.DefaultContextTokens, NoGPU: s.machine().GPU == machine.NoGPU,
	}
}

// lock keeps other pulls and removals out, in any process. It calls waiting if there is one.
func (s *Store) lock(ctx context.Context, waiting func()) (unlock func(), err error) {
	if err := os.MkdirAll(s.dir, safefile.DirMode); err != nil {
		return nil, fmt.Errorf("create the model directory (QWEN_AUDIO_MODEL_DIR): %w", err)
	}
	lock := flock.New(s.lockFile())
	if locked, _ := lock.TryLock(); !locked {
		waiting()
		if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
			return nil, fmt.Errorf("lock the model directory: %w", err)
		}
	}
	return func() { _ = lock.Unlock() }, nil
}
