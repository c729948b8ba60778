package memory

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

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

// legacyBullets takes the owner's entries, or else the first owner's, by document.
func legacyBullets(users json.RawMessage, owner string) (bullets map[string]string, secrets int) {
	names, owners := members(users)
	if len(owners) == 0 {
		return nil, 0
	}
	bullets = map[string]string{}
	_, entries := members(owners[max(slices.Index(names, owner), 0)])
	for _, encoded := range entries {
		var entry struct{ Scope, Value string }
		_ = json.Unmarshal(encoded, &entry) // one of another shape has no value
		name := api.MemoryDocument
		if DocumentNamed(entry.Scope) == api.UserDocument {
			name = api.UserDocument
		}
		if value := plain.Line(entry.Value); HasSecret(value) {
			secrets++
		} else if value != "" {
			bullets[name] += "\n- " + value
		}
	}
	return bullets, secrets
}

// members are those of a JSON object, in their order.
func members(object json.RawMessage) (names []string, values []json.RawMessage) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return nil, nil
	}
	for decoder.More() {
		var value json.RawMessage
		name, _ := decoder.Token() // the object is known to be valid
		_ = decoder.Decode(&value)
		names, values = append(names, name.(string)), append(values, value)
	}
	return names, values
}

func isoTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }
