package intent

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"runtime"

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
	for of, text := range assets.Examples(language) {
		examples = append(examples, example{kind: kind(of), text: text})
	}
	return examples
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
