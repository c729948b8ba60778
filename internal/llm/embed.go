package llm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	openai "github.com/sashabaranov/go-openai"
)

// ErrBadInput marks an endpoint's refusal of the texts themselves. Others may work.
var ErrBadInput = errors.New("the text was refused")

var errNoVectors = errors.New("it sent no vector for a text (the base URL usually ends in /v1)")

// Embed returns a vector for each text. It makes one attempt, since its callers can do without.
func (e Endpoint) Embed(ctx context.Context, texts []string) ([][]float32, Usage, error) {
	reply, err := e.client().CreateEmbeddings(ctx, openai.EmbeddingRequestStrings{Input: texts, Model: openai.EmbeddingModel(e.Model)})
	vectors := make([][]float32, len(texts))
	for _, item := range reply.Data {
		if item.Index >= 0 && item.Index < len(vectors) {
			vectors[item.Index] = item.Embedding
		}
	}
	if err == nil && slices.ContainsFunc(vectors, func(vector []float32) bool { return len(vector) == 0 }) {
		err = errNoVectors
	}
	if err == nil {
		return vectors, Usage{Input: reply.Usage.PromptTokens}, nil
	}
	status, _ := refusal(err)
	err = e.explain("embedding", err, false)
	if status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge || status == http.StatusUnprocessableEntity {
		err = fmt.Errorf("%w: %w", ErrBadInput, err)
	}
	return nil, Usage{}, err
}
