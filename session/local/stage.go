package local

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"qwenaudio/assets"
	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/session"
	"qwenaudio/session/intent"
)

const (
	// MEMORY.md stays in a slow model's prompt up to wholeMemory tokens. Past that, a turn gets relevantMemory characters of it.
	wholeMemory, relevantMemory = 300, 400
	keptQuestions               = 64
)

// mayRoute reports, before the language model has loaded, whether the first stage could be needed.
func (v *Voice) mayRoute() bool {
	mode, baseURL := v.settings.Get(config.FirstStage), v.settings.Get(config.LLMBaseURL)
	if v.Scene == nil || mode == config.Never {
		return false
	}
	slow, refuses := v.engines.paceOf(baseURL, v.settings.Get(config.LLMModel)).verdict()
	return mode == config.Always || baseURL == "" || slow || refuses
}

// A stage is the first stage, for one turn.
type stage struct {
	router intent.Router
	// turn has the short prompt.
	turn session.Turn
	// facts were left out of that, and are to be searched.
	facts string
}

// stage returns nil if the language model is to have the whole turn, with every tool that it takes.
func (p parts) stage(m mind, turn session.Turn) *stage {
	always := p.voice.settings.Get(config.FirstStage) == config.Always
	aside := turn.Background && turn.History == nil // a summary shares the conversation's prompt, which is cached
	if aside || !p.voice.mayRoute() || !always && !m.slow && m.callsTools {
		return nil
	}
	s := &stage{turn: turn, router: intent.Router{Scene: p.voice.Scene(), Tools: turn.Tools, Last: lastDeeds(turn.History), Capable: m.callsTools}}
	s.router.Model = func(ctx context.Context) *intent.Model {
		model, _ := p.embedder(ctx)
		return model
	}
	if p.kit.Speech.Embedder != "" || !m.callsTools {
		s.turn.Tools = nil
	}
	if !m.callsTools {
		s.turn.History = inWords(turn.History)
	}
	if facts := s.router.Documents.Facts; (m.slow || always) && p.kit.Speech.Embedder != "" && session.Tokens(facts) > wholeMemory {
		s.turn.Instructions, s.facts = strings.Replace(turn.Instructions, "\n\n"+assets.Prompt("memory")+"\n"+facts, "", 1), facts
	}
	return s
}

// prompted is the turn as the language model will usually read it.
func (p parts) prompted(m mind, turn session.Turn) session.Turn {
	if s := p.stage(m, turn); s != nil {
		return s.turn
	}
	return turn
}

// readAhead does what need not wait for the user's words.
func (p parts) readAhead(ctx context.Context, m mind, turn session.Turn) {
	s := p.stage(m, turn)
	if s == nil {
		m.readAhead(ctx, turn)
		return
	}
	m.readAhead(ctx, s.turn)
	s.router.Study(ctx, s.facts)
}

// embedder waits for the embedding model. It is nil if there is none, or with the reason why it cannot be used.
func (p parts) embedder(ctx context.Context) (*intent.Model, error) {
	if p.worker == nil || p.kit.Speech.Embedder == "" {
		return nil, nil
	}
	engine, err := p.worker.wait(ctx)
	if err != nil {
		return nil, err
	}
	return engine.learn(p.kit.Multilingual).wait(ctx)
}

// inWords is history without its calls, for a model that cannot read them. The answers say what was done.
func inWords(history []session.Exchange) []session.Exchange {
	history = slices.Clone(history)
	for i, exchange := range history {
		if history[i].Steps = nil; exchange.Answer() != "" {
			history[i].Steps = []session.Step{{Text: exchange.Answer()}}
		}
	}
	return history
}

// withFacts puts the lines of memory that matter last, where they leave the cached prompt alone.
func (s *stage) withFacts(ctx context.Context, question string) (string, error) {
	if s.facts == "" {
		return question, nil
	}
	relevant := s.facts
	if model := s.router.Model(ctx); model != nil {
		var err error
		if relevant, err = model.Relevant(ctx, s.facts, question, relevantMemory); err != nil || relevant == "" {
			return question, err
		}
	}
	return fmt.Sprintf("%s\n%s\n\n%s", assets.Prompt("memory"), relevant, question), nil
}

func lastDeeds(history []session.Exchange) (deeds []intent.Deed) {
	if len(history) == 0 || history[len(history)-1].Origin != "" {
		return nil
	}
	last := history[len(history)-1]
	for _, step := range last.Steps {
		for _, call := range step.Calls {
			intended := api.IntendedCall{Tool: call.Name, Arguments: []byte(call.Arguments)}
			deeds = append(deeds, intent.Deed{IntendedCall: intended, Result: call.Result, At: time.UnixMilli(last.At)})
		}
	}
	return deeds
}

// questions are the latest that the first stage asked. They outlive a client, since each `ask` is a new one.
type questions struct {
	mu    sync.Mutex
	asked []openQuestion
}

type openQuestion struct {
	turnID, about string
	*intent.Question
}

func (q *questions) add(question openQuestion) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.asked = append(q.asked[max(len(q.asked)-keptQuestions+1, 0):], question)
}

// open is the question that the user's last turn was answered with, unless a request for approval has been put since.
func (q *questions) open(turn session.Turn) *intent.Question {
	q.mu.Lock()
	defer q.mu.Unlock()
	crossed := false
	for _, exchange := range slices.Backward(turn.History) {
		switch {
		case exchange.Origin == api.FromPermission && !exchange.Interrupted:
			return nil
		case exchange.Origin != "":
			crossed = crossed || exchange.Origin == api.FromPermission
			continue
		}
		for _, asked := range slices.Backward(q.asked) {
			if asked.turnID == exchange.TurnID && asked.about == exchange.User && asked.Text == exchange.Answer() {
				question := *asked.Question
				question.Doubtful = crossed || turn.EndAfter > 0 && exchange.Interrupted
				return &question
			}
		}
		break
	}
	return nil
}
