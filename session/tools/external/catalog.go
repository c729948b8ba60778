package external

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"

	"qwenaudio/internal/plain"
	"qwenaudio/internal/safefile"
	"qwenaudio/session/tools/external/openapi"
)

const (
	catalogVersion = 1
	maxDescription = 1200
)

// An Offer is one tool as its server describes it.
type Offer struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema,omitempty"`
	// Writes marks an HTTP method that no config can make read-only.
	Writes bool `json:"writes,omitempty"`
	// SentTo is the host that a call goes to, unless that is this machine.
	SentTo string `json:"sentTo,omitempty"`
	// Problem is why it cannot be used.
	Problem string `json:"problem,omitempty"`
}

// tidy makes offers fit to be kept, shown and given to a model. It never returns nil, which stands for "not known".
func (t target) tidy(offers []Offer) []Offer {
	tidied := []Offer{}
	for _, offer := range offers {
		offer.Description = plain.Clip(plain.Text(t.secrets.Hide(offer.Description)), maxDescription)
		offer.Problem, offer.SentTo = t.secrets.Hide(offer.Problem), t.secrets.Hide(offer.SentTo)
		offer.Schema = json.RawMessage(t.secrets.Hide(string(offer.Schema)))
		switch {
		case offer.Problem != "":
		case len(offer.Schema) > openapi.MaxSchemaBytes:
			offer.Problem = "its schema is over the limit of 16 KiB"
		case !json.Valid(offer.Schema):
			offer.Problem = "its schema does not describe an object"
		}
		if offer.Problem != "" {
			offer.Schema = nil
		}
		tidied = append(tidied, offer)
	}
	return tidied
}

// catalogs keep each server's offers on disk, so that a new gateway can offer them before the server is up.
type catalogs struct{ dir string }

type catalog struct {
	Version int     `json:"version"`
	Config  string  `json:"config"`
	Offers  []Offer `json:"tools"` // null for a server that was too slow to wait for
}

func (c catalogs) path(t target) string {
	return filepath.Join(c.dir, t.name+"-"+digest(t.file)[:8]+".json")
}

// read passes over a file that is damaged, of another version, or of another config: the server will tell again.
func (c catalogs) read(t target) (offers []Offer, known bool) {
	var kept catalog
	content, _ := os.ReadFile(c.path(t))
	if json.Unmarshal(content, &kept) != nil || kept.Version != catalogVersion || kept.Config != t.written {
		return nil, false
	}
	return kept.Offers, true
}

func (c catalogs) write(t target, offers []Offer) error {
	content := encode(catalog{catalogVersion, t.written, offers})
	if old, _ := os.ReadFile(c.path(t)); bytes.Equal(old, content) {
		return nil
	}
	return safefile.Replace(c.path(t), content)
}
