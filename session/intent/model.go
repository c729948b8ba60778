package intent

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"qwenaudio/assets"
	"qwenaudio/internal/safefile"
)

// maxKept bounds the vectors that are kept of tools' descriptions and lines of memory.
const maxKept = 2000

// Embed returns a vector of length 1 for the meaning of text.
type Embed func(ctx context.Context, text string) ([]float32, error)

// A Model tells what a request is like. It is safe for use from any goroutine.
type Model struct {
	embed        Embed
	multilingual bool
	classifier   classifier
	english      map[string]bool // the words of the examples

	mu   sync.Mutex
	kept map[string][]float32
}

// Learn takes the classifier that was fitted to this embedding model. For a model from outside the catalog there is
// none at first. Fitting one takes seconds, so it is kept in dir, which is that model's alone.
func Learn(ctx context.Context, embed Embed, multilingual bool, dir string) (*Model, error) {
	m := &Model{embed: embed, multilingual: multilingual, english: map[string]bool{}, kept: map[string][]float32{}}
	for _, e := range examplesIn("en") {
		for _, word := range words(e.text) {
			m.english[word] = true
		}
	}
	signature, err := embed(ctx, signed) // it loads on first use
	if err != nil {
		return nil, err
	}
	shipped := assets.Classifier(multilingual)
	// The shipped one changes whenever the examples do, so it dates the others.
	path := filepath.Join(dir, fmt.Sprintf("requests-%08x.gob.gz", crc32.ChecksumIEEE(shipped)))
	saved, _ := os.ReadFile(path)
	for _, packed := range [][]byte{shipped, saved} {
		if m.classifier, err = unpack(packed); err == nil && m.classifier.suits(signature) {
			return m, nil
		}
	}
	if m.classifier, err = m.fit(ctx); err != nil {
		return nil, err
	}
	_ = safefile.Replace(path, m.classifier.pack()) // in a read-only folder it is fitted at each start
	return m, nil
}

// reads reports whether the embedding of text means anything, as far as its script tells.
func (m *Model) reads(text string) bool { return m.multilingual || !isChinese(text) }

func (m *Model) guesses(ctx context.Context, text string) (ranked []guess, err error) {
	var vector []float32
	if m.reads(text) {
		vector, err = m.vectorOf(ctx, text)
	}
	return m.classifier.guesses(text, vector), err
}

// familiar reports whether text is in a language of the examples that were learnt.
func (m *Model) familiar(text string) bool {
	if isChinese(text) {
		return !strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Hiragana, unicode.Katakana) })
	}
	all, known := words(text), 0
	for _, word := range all {
		if m.english[word] {
			known++
		}
	}
	const fewWords = 3
	short := len(all) <= fewWords && !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) })
	return short || 3*known > len(all)
}

// vectorOf is embed for a text that will come up again.
func (m *Model) vectorOf(ctx context.Context, text string) ([]float32, error) {
	m.mu.Lock()
	vector, found := m.kept[text]
	m.mu.Unlock()
	if found {
		return vector, nil
	}
	vector, err := m.embed(ctx, text)
	if err == nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		if len(m.kept) >= maxKept {
			clear(m.kept)
		}
		m.kept[text] = vector
	}
	return vector, err
}

// A neighbour is the index of a text, and how alike it is to another, up to 1.
type neighbour struct {
	index    int
	likeness float64
}

// nearest ranks texts by their likeness to one.
func (m *Model) nearest(ctx context.Context, to string, texts []string) (ranked []neighbour, err error) {
	wanted, err := m.vectorOf(ctx, to)
	for i := 0; i < len(texts) && err == nil; i++ {
		var vector []float32
		if vector, err = m.vectorOf(ctx, texts[i]); err == nil {
			ranked = append(ranked, neighbour{i, float64(dot(wanted, vector))})
		}
	}
	sortByLikeness(ranked)
	return ranked, err
}

func sortByLikeness(ranked []neighbour) {
	slices.SortStableFunc(ranked, func(a, b neighbour) int { return cmp.Compare(b.likeness, a.likeness) })
}
