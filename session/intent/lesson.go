package intent

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"qwenaudio/assets"
)

// An embedding model is known by its vector of this text, which differs a little from one processor to another.
const (
	signed    = "Remind me at nine to ask the agent how many lemons Lisbon grows"
	sameModel = 0.97
)

type example struct {
	kind   kind
	text   string
	slots  []int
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

// lesson is the examples as the classifier sees them, and a digest of all that decides its weights but the embedding model.
func lesson() (examples []example, digest [sha256.Size]byte) {
	examples = append(examplesIn("en"), examplesIn("zh")...)
	for i := range examples {
		examples[i].text = bare(tidy(examples[i].text))
		examples[i].slots = slots(examples[i].text)
	}
	return examples, sha256.Sum256(fmt.Append(nil, examples, meaningScale, wordScale, epochs, learningRate, decay, slightest, grain))
}

func (m *Model) fit(ctx context.Context) (c classifier, err error) {
	examples, digest := lesson()
	var embedding errgroup.Group
	embedding.SetLimit(runtime.NumCPU())
	for i, e := range examples {
		if m.reads(e.text) {
			embedding.Go(func() (err error) {
				examples[i].vector, err = m.embed(ctx, e.text)
				return err
			})
		}
	}
	if err := embedding.Wait(); err != nil {
		return c, err
	}
	c = train(examples)
	c.Lesson = digest
	c.Signature, err = m.embed(ctx, signed)
	return c, err
}

func (c classifier) suits(signature []float32) bool {
	return len(signature) == len(c.Signature) && dot(signature, c.Signature) >= sameModel
}

func (c classifier) pack() []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	_ = gob.NewEncoder(zipped).Encode(c) // plain data, into memory
	_ = zipped.Close()
	return packed.Bytes()
}

func unpack(packed []byte) (c classifier, err error) {
	zipped, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		err = gob.NewDecoder(zipped).Decode(&c)
	}
	return c, err
}
