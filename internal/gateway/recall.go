package gateway

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/llm"
	"qwenaudio/internal/transport"
	"qwenaudio/internal/usage"
	"qwenaudio/memory/recall"
	"qwenaudio/session/tools"
	"qwenaudio/session/tools/recollect"
)

const rebuildDelay = 2 * time.Second

type recallFeature struct {
	g          *gateway
	index      *recall.Index
	tasksEnded atomic.Int64
	catchingUp atomic.Bool
}

func (g *gateway) openRecall() *recallFeature {
	f := &recallFeature{g: g}
	f.index = recollect.NewIndex(g.Config.Dirs, func() recall.Source {
		return recollect.Tasks(fmt.Sprint(g.instanceID, f.tasksEnded.Load()), g.tasks.finished)
	})
	return f
}

func (f *recallFeature) tools(w world) tools.Set {
	f.rebuild()
	var sentTo string
	if f.embedder(w) != nil {
		sentTo = transport.OtherMachine(w.settings.Get(config.EmbeddingURL))
	}
	return tools.Set{recollect.Tool(w.zone, sentTo, func(ctx context.Context, query recall.Query) (api.Recollections, error) {
		return f.search(ctx, w, query)
	})}
}

// observe is told of every event that is published, and must not wait.
func (f *recallFeature) observe(event api.Event) {
	if event.Type == api.TaskCompleted || event.Type == api.TaskFailed || event.Type == api.TaskCancelled {
		f.tasksEnded.Add(1)
	}
}

// rebuild makes a missing index before a search has to wait for it, but after the client has started.
func (f *recallFeature) rebuild() {
	if !f.index.Exists() {
		time.AfterFunc(rebuildDelay, func() { f.catchUp(nil) })
	}
}

func (f *recallFeature) search(ctx context.Context, w world, query recall.Query) (api.Recollections, error) {
	query.Embedder = f.embedder(w)
	found, err := f.index.Search(ctx, query)
	if found.Behind {
		f.catchUp(query.Embedder)
	}
	if (w.settings.Get(config.EmbeddingURL) == "") != (w.settings.Get(config.EmbeddingModel) == "") {
		found.Warnings = append(found.Warnings, "only the words were matched: set both "+config.EmbeddingURL.Name+" and "+config.EmbeddingModel.Name)
	}
	return found.Recollections, err
}

// catchUp finishes in the background what a search could not wait for.
func (f *recallFeature) catchUp(embedder *recall.Embedder) {
	if !f.catchingUp.CompareAndSwap(false, true) || !f.g.life.admit() {
		return
	}
	go func() {
		defer f.g.life.dismiss()
		defer f.catchingUp.Store(false)
		ctx := f.g.life.over
		err := f.index.Update(ctx)
		if err == nil && embedder != nil {
			err = f.index.Embed(ctx, *embedder)
		}
		if err != nil && ctx.Err() == nil {
			f.g.Log.Warn("recall.indexing_stopped") // a model's complaint may quote the text, so only the next search tells it
		}
	}()
}

// embedder is nil unless the world names one.
func (f *recallFeature) embedder(w world) *recall.Embedder {
	endpoint := llm.Endpoint{
		BaseURL: w.settings.Get(config.EmbeddingURL), Model: w.settings.Get(config.EmbeddingModel),
		APIKey: w.settings.Get(config.EmbeddingKey), Network: w.settings.Network(),
	}
	if endpoint.BaseURL == "" || endpoint.Model == "" {
		return nil
	}
	record := f.g.recordUsage("embedding", "endpoint")
	return &recall.Embedder{Name: endpoint.Model, Embed: func(ctx context.Context, texts []string) ([][]float32, error) {
		vectors, used, err := endpoint.Embed(ctx, texts)
		if err == nil {
			record(endpoint.Model, usage.Tokens{Input: used.Input})
		}
		return vectors, err
	}}
}
