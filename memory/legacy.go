package memory

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/safefile"
)

// The Node edition knows by these headings that a document has had its share.
const (
	legacyUserHeading  = "## 从旧版本迁移的用户信息"
	legacyFactsHeading = "## 从旧版本迁移的长期记忆"
)

// Migrate splits frontend-memory.json into USER.md and MEMORY.md, once. That file stays,
// and so do the secrets in it, which Migrate counts and does not copy.
func (s *Store) Migrate() (secrets int, err error) {
	marker := filepath.Join(s.history.dir, "state", "frontend-memory-markdown-v1")
	if _, err := os.Stat(marker); err == nil {
		return 0, nil
	}
	content, err := safefile.Read(filepath.Join(s.history.dir, "frontend-memory.json"), maxListsBytes)
	var legacy struct{ Users json.RawMessage }
	if err != nil || json.Unmarshal([]byte(plain.Decode(content)), &legacy) != nil {
		return 0, err
	}
	bullets, secrets := legacyBullets(legacy.Users, s.lists.owner)
	return secrets, s.during(func() error {
		for name, heading := range map[string]string{api.UserDocument: legacyUserHeading, api.MemoryDocument: legacyFactsHeading} {
			d, _ := s.document(name)
			_, err := s.write(d, record{Origin: Origin{Author: api.ByUser}}, func(text string) (string, error) {
				if bullets[name] == "" || strings.Contains(text, heading) {
					return text, nil
				}
				return appended(text, heading+"\n"+bullets[name]), nil
			})
			if err != nil {
				return err
			}
		}
		return safefile.Replace(marker, []byte(isoTime(time.Now())+"\n"))
	})
}

// legacyBullets takes the owner's entries, or else the first owner's, by document and in their order.
func legacyBullets(users json.RawMessage, owner string) (bullets map[string]string, secrets int) {
	var entries gjson.Result
	for name, own := range gjson.ParseBytes(users).ForEach {
		if !entries.Exists() || name.Str == owner {
			entries = own
		}
	}
	bullets = map[string]string{}
	for _, entry := range entries.ForEach {
		name := api.MemoryDocument
		if DocumentNamed(entry.Get("scope").Str) == api.UserDocument {
			name = api.UserDocument
		}
		if value := plain.Line(entry.Get("value").Str); HasSecret(value) {
			secrets++
		} else if value != "" {
			bullets[name] += "\n- " + value
		}
	}
	return bullets, secrets
}

func isoTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }
