// Package sentence runs sentence-embedding models of the BERT family, such as MiniLM.
package sentence

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/sugarme/tokenizer"
	"github.com/sugarme/tokenizer/pretrained"

	"qwenaudio/internal/plain"
	"qwenaudio/internal/speech/onnx"
)

// The start of a long text says enough about its meaning.
const maxTokens, maxRunes = 96, 600

const (
	graphFile = "model.onnx"
	output    = "last_hidden_state"
)

// Graphs are the names under which a published ONNX file is looked for, the quickest first.
func Graphs() []string {
	return []string{"onnx/model_quantized.onnx", "onnx/model.onnx", graphFile}
}

func inputs() []string { return []string{"input_ids", "attention_mask", "token_type_ids"} }

// published is the ONNX file in source, if it has one.
func published(source string) string {
	for _, name := range Graphs() {
		if _, err := os.Stat(filepath.Join(source, name)); err == nil {
			return filepath.Join(source, name)
		}
	}
	return ""
}

// A Model may be used by several goroutines at once.
type Model struct {
	session *onnx.Session
	width   int

	mu        sync.Mutex
	tokenizer *tokenizer.Tokenizer
}

// Load opens the model published in source. Convert has written the folder prepared.
func Load(source, prepared string) (*Model, error) {
	sizes, err := readDimensions(source)
	if err != nil {
		return nil, err
	}
	m := &Model{width: sizes.Width}
	if err := caught(func() (err error) {
		m.tokenizer, err = pretrained.FromFile(filepath.Join(source, "tokenizer.json"))
		return err
	}); err != nil {
		return nil, fmt.Errorf("tokenizer.json: %w", err)
	}
	m.tokenizer.WithPadding(nil)
	m.tokenizer.WithTruncation(nil)
	graph := published(source)
	if graph == "" {
		graph = filepath.Join(prepared, graphFile)
	}
	// Waking a second thread costs as much as it saves on one sentence.
	m.session, err = onnx.Open(graph, 1, inputs(), []string{output})
	return m, err
}

// Embed returns a vector of length 1.
func (m *Model) Embed(ctx context.Context, text string) ([]float32, error) {
	ids, err := m.tokens(text)
	if err != nil {
		return nil, err
	}
	n := len(ids)
	states := make([]float32, n*m.width)
	err = m.session.Run(ctx,
		[]onnx.Tensor{onnx.Shaped(ids, 1, n), onnx.Shaped(slices.Repeat([]int64{1}, n), 1, n), onnx.Shaped(make([]int64, n), 1, n)},
		[]onnx.Tensor{onnx.Shaped(states, 1, n, m.width)})
	if err != nil {
		return nil, err
	}
	vector, squares := make([]float32, m.width), 1e-12
	for i, value := range states {
		vector[i%m.width] += value
	}
	for _, value := range vector {
		squares += float64(value * value)
	}
	for i := range vector {
		vector[i] /= float32(math.Sqrt(squares))
	}
	return vector, nil
}

func (m *Model) tokens(text string) (ids []int64, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	err = caught(func() error {
		encoding, err := m.tokenizer.EncodeSingle(plain.Clip(plain.Line(text), maxRunes), true)
		if err != nil {
			return err
		}
		for _, id := range encoding.Ids {
			ids = append(ids, int64(id))
		}
		return nil
	})
	if err != nil || len(ids) == 0 {
		return nil, errors.Join(errors.New("it cannot read this text"), err)
	}
	return slices.Delete(ids, min(len(ids), maxTokens)-1, len(ids)-1), nil
}

// caught keeps a panic of the tokenizer, which is how it meets an odd file or character, from ending the worker.
func caught(work func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("the tokenizer failed")
		}
	}()
	return work()
}
