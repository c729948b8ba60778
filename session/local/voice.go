// Package local is the voice that runs on the user's machine: speech
// recognition, a language model and speech synthesis, overlapped.
package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/llm"
	"qwenaudio/internal/models"
	"qwenaudio/session"
	"qwenaudio/session/intent"
)

// A Voice is one client's choice of models.
type Voice struct {
	// Scene, if set before the first turn, lets the first stage act on everyday requests.
	Scene func() intent.Scene

	engines  *Engines
	settings config.Values
	locale   string
	used     atomic.Bool // a turn has begun
	closed   atomic.Bool
	warned   atomic.Bool // of the lack of an embedding model

	mu  sync.Mutex
	kit *models.Kit // once it is installed
}

// New loads nothing yet.
func New(engines *Engines, settings config.Values, locale string) *Voice {
	return &Voice{engines: engines, settings: settings, locale: locale}
}

// Close lets other voices have the memory of this one's models.
func (v *Voice) Close() {
	v.closed.Store(true)
	v.engines.speech.release(v)
	v.engines.servers.release(v)
}

// Ready loads the models, and has our own language model read the prompt.
func (v *Voice) Ready(ctx context.Context, next session.Turn) (session.Description, error) {
	parts, err := v.load(next)
	if err != nil {
		return session.Description{}, err
	}
	mind, err := parts.mind(ctx)
	if err != nil {
		return session.Description{}, err
	}
	if parts.speech != nil {
		if !v.used.Load() {
			parts.readAhead(ctx, mind, next)
		}
		engine, err := parts.speech.wait(ctx)
		if err != nil {
			return session.Description{}, err
		}
		if err := engine.Ready(ctx); err != nil {
			return session.Description{}, err
		}
	}
	description := parts.describe()
	description.HistoryTokens = max(mind.comfortable(mind.room(parts.prompted(mind, next))), 1)
	return description, nil
}

// Prepare has our own language model read the prompt now: once history is trimmed or compacted, that takes seconds.
func (v *Voice) Prepare(ctx context.Context, next session.Turn) {
	parts, err := v.load(next)
	if err != nil {
		return // the turn will report it
	}
	if mind, err := parts.mind(ctx); err == nil {
		parts.readAhead(ctx, mind, next)
	}
}

// describe names the models in use, and the installed ones that could be.
func (p parts) describe() session.Description {
	settings := p.voice.settings
	description := session.Description{Label: label, Model: p.kit.Set, Trial: p.kit.Trial}
	if p.server == nil {
		description.Model = settings.Get(config.LLMModel)
	}
	listing := Store(settings, io.Discard).List(Choice(settings, p.voice.locale))
	for _, set := range listing.Sets {
		if set.Installed && p.server != nil {
			description.Models = append(description.Models, set.Set)
		}
	}
	for _, part := range listing.Parts {
		if part.Kind == models.Voice && part.Installed {
			description.Voices = append(description.Voices, part.Name)
			if part.InUse {
				description.Voice = cmp.Or(p.kit.Speech.Speaker, part.Name)
			}
		}
	}
	return description
}

// Run takes one turn.
func (v *Voice) Run(ctx context.Context, turn session.Turn) error {
	v.used.Store(true)
	parts, err := v.load(turn)
	if errors.Is(err, models.ErrMissing) && turn.Audio == nil {
		turn.Silent = true // the user's own endpoint can still answer in text
		parts, err = v.load(turn)
	}
	if err != nil {
		return err
	}
	answer := func(ctx context.Context) error { return parts.reply(ctx, turn, turn.Text).deliver(ctx) }
	if turn.Background && parts.server != nil {
		return v.engines.precedence.background(ctx, answer)
	}
	if turn.EndAfter == 0 && !turn.Background {
		defer v.engines.precedence.foreground()()
	}
	if turn.Audio == nil {
		return answer(ctx)
	}
	return v.hearAndAnswer(ctx, parts, turn)
}

// parts are the engines of one turn, which may still be starting.
type parts struct {
	voice  *Voice
	kit    models.Kit
	speech *launch[*speechEngine] // nil if the turn has no sound
	worker *launch[*speechEngine] // the same, or else one for the embedding model alone; may be nil
	server *launch[*llmServer]    // nil with the user's own endpoint
}

// load starts, side by side, whichever engines the turn needs.
func (v *Voice) load(turn session.Turn) (parts, error) {
	loading := parts{voice: v}
	needsSpeech, needsServer := turn.Audio != nil || !turn.Silent, v.settings.Get(config.LLMBaseURL) == ""
	if !needsServer && v.settings.Get(config.LLMModel) == "" {
		return loading, fmt.Errorf("%s is set, so %s must name one of its models", config.LLMBaseURL.Name, config.LLMModel.Name)
	}
	routes := v.mayRoute()
	if !needsSpeech && !needsServer && !routes {
		return loading, nil
	}
	if routes {
		go intent.Prepare()
	}
	var err error
	if loading.kit, err = v.resolve(); err != nil && (needsSpeech || needsServer) {
		return loading, err
	}
	switch spec := loading.kit.Speech; {
	case needsSpeech:
		loading.speech = v.engines.speech.use(v, spec)
		loading.worker = loading.speech
	case routes && spec.Embedder != "" && !turn.Background:
		if !v.engines.speech.runs(spec) {
			spec = spec.EmbedderOnly()
		}
		loading.worker = v.engines.speech.use(v, spec)
	}
	if routes && needsServer && loading.worker != nil {
		go loading.embedder(context.Background()) //nolint:errcheck // it loads beside the language model, and a turn reports its failure
	}
	if needsServer {
		loading.server = v.engines.servers.use(v, serverKey{loading.kit.Ollama, loading.kit.LLM})
	}
	return loading, nil
}

func (v *Voice) resolve() (models.Kit, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.kit != nil {
		return *v.kit, nil
	}
	choice := Choice(v.settings, v.locale)
	choice.HearOnly = v.settings.Provider() != config.Local
	kit, err := Store(v.settings, io.Discard).Resolve(choice)
	if errors.Is(err, models.ErrMissing) {
		return kit, &session.CodedError{Code: api.ModelsMissing, Err: err}
	}
	if err != nil {
		return kit, err
	}
	kit.Speech.Language = cmp.Or(v.settings.Get(config.LocalLanguage), kit.Speech.Language)
	if choice.HearOnly {
		kit.Speech = kit.Speech.RecognizerOnly()
	}
	kit.Ollama.ContextTokens, kit.Ollama.Log = v.settings.Int(config.LLMContext), nil
	if kit.Speech.Embedder != "" { // otherwise a pull may yet bring it
		v.kit = &kit
	}
	return kit, nil
}

// mind waits for the language model.
func (p parts) mind(ctx context.Context) (mind, error) {
	settings := p.voice.settings
	if p.server == nil {
		endpoint := llm.Endpoint{
			BaseURL: settings.Get(config.LLMBaseURL), APIKey: settings.Get(config.LLMKey), Model: settings.Get(config.LLMModel), Network: settings.Network(),
		}
		theirs := mind{endpoint: endpoint, contextTokens: settings.Int(config.LLMContext), pace: p.voice.engines.paceOf(endpoint.BaseURL, endpoint.Model)}
		slow, refuses := theirs.pace.verdict()
		theirs.slow, theirs.callsTools = slow, !refuses
		return theirs, nil
	}
	server, err := p.server.wait(ctx)
	if err != nil {
		return mind{}, err
	}
	ours := mind{
		endpoint: server.endpoint, contextTokens: server.info.ContextTokens, pace: p.voice.engines.paceOf("", p.kit.LLM),
		ours: true, stop: server.Close, onCPU: !server.info.OnGPU, thinks: server.info.Thinking, temperature: usualTemperature,
	}
	slow, refuses := ours.pace.verdict()
	ours.slow, ours.callsTools = slow || ours.onCPU, server.info.Tools && !refuses
	if p.kit.Trial {
		ours.temperature = trialTemperature
	}
	return ours, nil
}
