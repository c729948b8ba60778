package speech

import "context"

// Embed returns a vector of length 1 for the meaning of text. The Spec must name an Embedder.
func (w *Worker) Embed(ctx context.Context, text string) ([]float32, error) {
	embedded, err := w.call(ctx, request{Part: partEmbedder, Text: text})
	return embedded.Vector, err
}

// EmbedderOnly is the Spec of a worker that neither hears nor speaks, and so starts at once.
func (s Spec) EmbedderOnly() Spec {
	return Spec{LibDir: s.LibDir, Embedder: s.Embedder, CacheDir: s.CacheDir}
}

// EmbedderDir is a folder for what is worked out from the embedding model. It is emptied when the model changes.
func (w *Worker) EmbedderDir() string { return w.embedderDir }
