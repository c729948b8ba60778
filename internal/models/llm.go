package models

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"qwenaudio/internal/llm"
	"qwenaudio/internal/ollama"
)

const (
	slowFirstToken = 1500 * time.Millisecond
	timingLimit    = 3 * time.Minute // the first request reads the whole prompt
)

func (p *pull) ollama(ctx context.Context) (server *ollama.Server, err error) {
	if p.server == nil {
		options := p.ollamaOptions()
		options.Log = p.log
		p.server, err = ollama.Start(ctx, options)
	}
	return p.server, err
}

func (p *pull) stopServer() {
	if p.server != nil {
		p.server.Close()
	}
}

// importLLM hands files to Ollama, which keeps a copy in its own form.
func (p *pull) importLLM(ctx context.Context, m model, r receipt, dir string, files []string) error {
	p.meter.step(Preparing, m.part().Name, 0)
	server, err := p.ollama(ctx)
	if err != nil {
		return err
	}
	if err := p.llms().Prune(); err != nil { // Ollama takes any blob with the right name for whole
		return err
	}
	r.Model = "qwenaudio/" + m.slug()
	chats, err := server.Import(ctx, r.Model, dir, files)
	if err := errors.Join(err, p.llms().Prune()); err != nil {
		return err
	}
	if !chats {
		p.notes = append(p.notes, fmt.Sprintf("Ollama does not know the chat format of %s, so it may ramble. If Ollama's library has the model, use it from there.", m.part().Name))
	}
	return r.write(p.folder(m))
}

// timeLLM times Prompt on the LLM, unless that has been found quick before.
func (p *pull) timeLLM(ctx context.Context, n needs) (time.Duration, error) {
	at := slices.IndexFunc(n.models, func(m model) bool { return m.Kind == LLM })
	if p.Prompt == "" || at < 0 {
		return 0, nil
	}
	m := n.models[at]
	r, _ := p.installed(m)
	if r.FirstToken != 0 && r.FirstToken <= slowFirstToken {
		return r.FirstToken, nil
	}
	p.meter.step(Timing, m.part().Name, 0)
	server, err := p.ollama(ctx)
	if err != nil {
		return 0, err
	}
	info, err := server.Load(ctx, r.Model)
	if err != nil {
		return 0, err
	}
	if r.FirstToken, err = firstToken(ctx, llm.Endpoint{BaseURL: server.BaseURL(), Model: r.Model}, info, p.Prompt); err != nil {
		return 0, fmt.Errorf("time %s: %w", m.part().Name, err)
	}
	return r.FirstToken, r.write(p.folder(m))
}

// firstToken is the wait as a turn would feel it: the prompt is cached and the question is new.
func firstToken(ctx context.Context, endpoint llm.Endpoint, info ollama.ModelInfo, prompt string) (time.Duration, error) {
	limited, cancel := context.WithTimeout(ctx, timingLimit)
	defer cancel()
	best := timingLimit
	// The first question fills the cache. The last is a second chance, in case the machine was busy.
	for _, question := range []string{"Hello.", "What is the capital of France?", "How many days are there in a week?"} {
		began := time.Now()
		_, err := endpoint.Stream(limited, llm.Request{
			Messages:  []llm.Message{{Role: llm.System, Text: prompt}, {Role: llm.User, Text: question}},
			MaxTokens: 1, SkipThinking: info.Thinking,
		}, nil)
		if ctx.Err() == nil && limited.Err() != nil {
			break
		}
		if err != nil {
			return 0, err
		}
		best = min(best, time.Since(began))
	}
	return best, nil
}
