package memory

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"qwenaudio/assets"
	"qwenaudio/internal/api"
	"qwenaudio/internal/textfile"
)

// ProposeTidying drafts a shorter form of a document, and writes nothing. Repeats are
// found without a model; model, which may be nil, merges and shortens what is left.
func (s *Store) ProposeTidying(ctx context.Context, name string, model Model) (api.Tidying, error) {
	d, err := s.document(name)
	if err != nil {
		return api.Tidying{}, err
	}
	text, err := textfile.Read(d.path)
	if err != nil {
		return api.Tidying{}, err
	}
	tidied := withoutRepeats(text)
	if model != nil && d.name != api.AssistantDocument && len(entriesOf(tidied)) > 1 {
		tidied, err = shortened(ctx, model, d, tidied)
	}
	if size(tidied) < size(text) {
		return api.Tidying{Document: d.name, Revision: Revision(text), Content: tidied, Diff: Diff(filepath.Base(d.path), text, tidied)}, nil
	}
	if err != nil {
		return api.Tidying{}, fmt.Errorf("%s has no repeats, and the model could not shorten it: %w", filepath.Base(d.path), err)
	}
	return api.Tidying{}, refuse(NotFound, "nothing in %s was found to tidy: to make room, forget or shorten entries", filepath.Base(d.path))
}

// withoutRepeats drops bullets that are empty or repeat one under the same heading, and all but one of each run of blank lines.
func withoutRepeats(text string) string {
	type said struct{ heading, text string }
	seen, repeats := map[said]bool{}, map[int]bool{}
	for _, entry := range entriesOf(text) {
		key := said{entry.Heading, strings.ToLower(bare(entry.Text))}
		// A nested bullet takes its meaning from the one above it.
		if seen[key] && bullet(entry.Text) != "" && strings.TrimSpace(entry.Text) == entry.Text {
			for i := range chomped(entry.Text) {
				repeats[entry.Line-1+i] = true
			}
		}
		seen[key] = true
	}
	var kept []string
	for i, line := range textfile.Lines(text) {
		blankAgain := strings.TrimSpace(line) == "" && len(kept) > 0 && strings.TrimSpace(kept[len(kept)-1]) == ""
		if emptyBullet := bullet(textfile.Chomp(line)) != "" && bare(textfile.Chomp(line)) == ""; !repeats[i] && !blankAgain && !emptyBullet {
			kept = append(kept, line)
		}
	}
	return textfile.Join(kept, text)
}

// shortened passes over each of the model's edits that does not fit the text.
func shortened(ctx context.Context, model Model, d document, text string) (string, error) {
	proposals, err := propose(ctx, model, assets.Prompt("tidy"), forModel(text))
	tidied := text
	for _, p := range proposals {
		for _, edit := range p.Edits {
			if after, err := edited(tidied, api.MemoryEdit{Old: edit.Old, New: edit.New}); err == nil && edit.Old != "" && !HasSecret(edit.New) {
				tidied = after
			}
		}
	}
	if size(tidied) >= size(text) || d.accepts(text, tidied) != nil {
		return text, err
	}
	return withoutRepeats(tidied), nil
}

// AcceptTidying writes a proposal, unless its document has changed since.
func (s *Store) AcceptTidying(tidying api.Tidying) (change api.MemoryChange, err error) {
	d, err := s.document(tidying.Document)
	if err != nil {
		return change, err
	}
	err = s.during(func() (err error) {
		change, err = s.write(d, record{Origin: Origin{Author: api.ByUser}}, func(text string) (string, error) {
			if Revision(text) != tidying.Revision {
				return "", refuse(Stale, "%s has changed since this tidy-up was drafted: ask for a new one", filepath.Base(d.path))
			}
			if strings.ContainsRune(tidying.Content, 0) {
				return "", refuse(InvalidEdit, "the tidy-up is not text")
			}
			return tidying.Content, d.accepts(text, tidying.Content)
		})
		return err
	})
	return change, err
}
