package recollect_test

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/safefile"
	"qwenaudio/memory/recall"
	"qwenaudio/session/tools/recollect"
)

// A past is a user's files, and the index of them.
type past struct {
	*recall.Index
	t     *testing.T
	dir   string
	tasks []api.Task
	turns int
}

func newPast(t *testing.T) *past {
	p := &past{t: t, dir: filepath.Join(t.TempDir(), "odd ?#% name")}
	p.Index = recollect.NewIndex(config.Dirs{Runtime: p.dir, Data: p.dir}, func() recall.Source {
		return recollect.Tasks(fmt.Sprint(len(p.tasks)), slices.Values(p.tasks))
	})
	return p
}

func (p *past) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *past) write(name, content string) {
	p.t.Helper()
	p.must(safefile.Replace(filepath.Join(p.dir, name), []byte(content)))
}

// record adds lines to a conversation's journal.
func (p *past) record(id string, lines ...string) {
	p.t.Helper()
	path := filepath.Join(p.dir, "conversations", id+".jsonl")
	p.must(safefile.Ensure(path, fmt.Appendf(nil, `{"version":1,"id":%q}`+"\n", id)))
	_, err := safefile.Append(path, []byte(strings.Join(lines, "\n")+"\n"))
	p.must(err)
}

func (p *past) talkAt(at time.Time, id, words, answer string) (turn string) {
	p.t.Helper()
	p.turns++
	turn = fmt.Sprint("t", p.turns)
	p.record(id,
		fmt.Sprintf(`{"kind":"user","turnId":%q,"at":%d,"text":%q}`, turn, at.UnixMilli(), words),
		fmt.Sprintf(`{"kind":"answer","turnId":%q,"text":%q}`, turn, answer),
		fmt.Sprintf(`{"kind":"done","turnId":%q}`, turn))
	return turn
}

func (p *past) talk(id, words, answer string) (turn string) {
	p.t.Helper()
	return p.talkAt(time.Now(), id, words, answer)
}

func (p *past) search(ctx context.Context, query recall.Query) (api.Recollections, error) {
	found, err := p.Search(ctx, query)
	return found.Recollections, err
}

// finds checks the sources of what a query finds, in order.
func (p *past) finds(query recall.Query, sources ...string) recall.Found {
	p.t.Helper()
	found, err := p.Search(p.t.Context(), query)
	p.must(err)
	var got []string
	for _, result := range found.Results {
		got = append(got, result.Source)
	}
	if !slices.Equal(got, sources) {
		p.t.Errorf("%+v finds %q, want %q", query.Search, got, sources)
	}
	return found
}

func words(text string) recall.Query {
	return recall.Query{Search: api.Search{Words: text}, Zone: time.UTC}
}

// traces lists our own files that hold text.
func (p *past) traces(text string) (names []string) {
	p.must(filepath.WalkDir(p.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(path, ".jsonl") || strings.HasSuffix(path, ".md") {
			return err
		}
		content, err := os.ReadFile(path)
		if bytes.Contains(bytes.ToLower(content), []byte(text)) {
			names = append(names, entry.Name())
		}
		return err
	}))
	return names
}

func (p *past) database() string { return filepath.Join(p.dir, "index", "recall.db") }
