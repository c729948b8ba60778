package intent

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/sync/errgroup"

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

type example struct {
	kind   kind
	text   string
	vector []float32
}

func examplesIn(language string) (examples []example) {
	var of kind
	fillings := map[string][]string{}
	for line := range strings.SplitSeq(assets.Intents(language, "examples"), "\n") {
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			of = kind(strings.Trim(line, "[]"))
		case of == "":
			name, all, _ := strings.Cut(line[1:], "} ")
			fillings[name] = strings.Split(all, " | ")
		default:
			for form := range strings.SplitSeq(line, " | ") {
				for _, text := range filled(form, fillings) {
					examples = append(examples, example{kind: of, text: text})
				}
			}
		}
	}
	return examples
}

// filled gives the examples that a form stands for, and moves each filling that it uses to the back.
func filled(form string, fillings map[string][]string) (texts []string) {
	const times = 3
	for range times {
		texts = append(texts, os.Expand(strings.ReplaceAll(form, "{", "${"), func(name string) string {
			next := fillings[name][0]
			fillings[name] = append(fillings[name][1:], next)
			return next
		}))
	}
	return slices.Compact(texts)
}

// Learn fits the examples to an embedding model. That takes seconds, so the result is kept in dir, which is that model's alone.
func Learn(ctx context.Context, embed Embed, multilingual bool, dir string) (*Model, error) {
	m := &Model{embed: embed, multilingual: multilingual, english: map[string]bool{}, kept: map[string][]float32{}}
	examples := examplesIn("en")
	for _, e := range examples {
		for _, word := range words(e.text) {
			m.english[word] = true
		}
	}
	examples = append(examples, examplesIn("zh")...)
	probe, err := embed(ctx, "ready") // it loads on first use
	if err != nil {
		return nil, err
	}
	lesson := sha256.Sum256(fmt.Append(nil, training, len(probe), multilingual, examples, rules().text))
	path := filepath.Join(dir, fmt.Sprintf("requests-%x.gob", lesson[:6]))
	if saved, err := os.ReadFile(path); err == nil && gob.NewDecoder(bytes.NewReader(saved)).Decode(&m.classifier) == nil {
		return m, nil
	}
	var embedding errgroup.Group
	embedding.SetLimit(runtime.NumCPU())
	for i := range examples {
		embedding.Go(func() (err error) {
			if examples[i].text = bare(tidy(examples[i].text)); m.reads(examples[i].text) {
				examples[i].vector, err = embed(ctx, examples[i].text)
			}
			return err
		})
	}
	if err := embedding.Wait(); err != nil {
		return nil, err
	}
	m.classifier = train(examples)
	var saved bytes.Buffer
	if gob.NewEncoder(&saved).Encode(m.classifier) == nil {
		_ = safefile.Replace(path, saved.Bytes()) // in a read-only folder it is learnt at each start
	}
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
