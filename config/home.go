package config

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"

	"qwenaudio/assets"
	"qwenaudio/internal/safefile"
)

const identityKey = "QWEN_AUDIO_AGENT_AUTH_SECRET"

// CreateFiles makes whatever is missing of the user's files, and keeps them all private.
func (c *Config) CreateFiles() error {
	secret := make([]byte, 32)
	_, _ = rand.Read(secret) // never fails
	errs := []error{
		os.MkdirAll(c.Dirs.Workspace(), safefile.DirMode),
		safefile.Ensure(c.Dirs.File(), assets.Template("config.env")),
		safefile.Ensure(filepath.Join(c.Dirs.Data, "state.env"), []byte(identityKey+"="+hex.EncodeToString(secret)+"\n")),
	}
	for _, name := range []string{"ASSISTANT.md", "USER.md", "MEMORY.md"} {
		errs = append(errs, safefile.Ensure(filepath.Join(c.Dirs.Data, name), assets.Template(name)))
	}
	for _, err := range errs {
		if err != nil {
			return fmt.Errorf("cannot set up %s: %w", c.Dirs.Data, err)
		}
	}
	return nil
}
