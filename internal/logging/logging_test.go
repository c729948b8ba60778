package logging

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLinesAreJSONWithNoSecrets(t *testing.T) {
	dir := t.TempDir()
	log := New("cli", Options{Dir: dir, MaxBytes: 1 << 20, MaxFiles: 1, Secrets: []string{"plain-secret"}})
	log.Debug("too.quiet")
	log.Warn("turn.failed", "message", errors.New("plain-secret Bearer abcdefgh1 sk-abcdefgh1 http://me:pw@h/?a=1&api_key=k1"))
	content, _ := os.ReadFile(filepath.Join(dir, "cli.log"))
	var line struct{ Schema, Level, Component, Event, Message string }
	if err := json.Unmarshal(content, &line); err != nil {
		t.Fatalf("%v in %s", err, content)
	}
	const blanked = "[REDACTED] Bearer [REDACTED] [REDACTED] http://[REDACTED]@h/?a=1&api_key=[REDACTED]"
	if line.Schema != "qwaudio.log/v1" || line.Level != "warn" || line.Component != "cli" || line.Event != "turn.failed" || line.Message != blanked {
		t.Errorf("got %+v", line)
	}
}

func TestRotationKeepsTheNewestFilesWithinTheLimit(t *testing.T) {
	dir := t.TempDir()
	log := New("cli", Options{Dir: dir, MaxBytes: 1024, MaxFiles: 3})
	for i := range 100 {
		log.Info("tick", "n", i)
	}
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if info, _ := entry.Info(); info.Size() > 1024 || info.Mode().Perm() != 0o600 {
			t.Errorf("%s has %d bytes and mode %v", entry.Name(), info.Size(), info.Mode())
		}
		names = append(names, entry.Name())
	}
	newest, _ := os.ReadFile(filepath.Join(dir, "cli.log"))
	if strings.Join(names, " ") != "cli.log cli.log.1 cli.log.2" || !strings.Contains(string(newest), `"n":99`) {
		t.Errorf("files %v, newest %s", names, newest)
	}
}
