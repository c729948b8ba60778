package local

import (
	"context"
	"errors"
	"fmt"

	"qwenaudio/config"
	"qwenaudio/internal/llm"
	"qwenaudio/internal/usage"
	"qwenaudio/session"
)

const (
	// answerTokens is the room kept for an answer, and the most that our own model may write.
	answerTokens = 1024
	// Ollama's compatible endpoint ignores a model's own temperature and uses 1, at which small models ramble.
	usualTemperature, trialTemperature = 0.6, 0.1
	usualQuestion                      = 200 // tokens
	// On a CPU history gets only a fifth of the context: a full one takes a minute to read, and slows every word.
	cpuShare = 5
	// maxRounds stops a model that goes on calling tools although they are refused.
	maxRounds = 14
)

// A mind is the language model of a turn.
type mind struct {
	endpoint      llm.Endpoint
	contextTokens int
	ours          bool   // in an Ollama that we started
	stop          func() // ends that Ollama, so that the next turn starts another
	onCPU         bool   // as far as we know
	thinks        bool
	temperature   float32
	callsTools    bool
	slow          bool // too slow to be given every tool
	pace          *pace
}

// readAhead has our own model read the prompt while the user speaks, so that only the question is left.
func (m mind) readAhead(ctx context.Context, turn session.Turn) {
	if !m.ours {
		return
	}
	if request, err := m.request(turn, "?"); err == nil {
		request.MaxTokens = 1
		_, _ = m.endpoint.Stream(ctx, request, nil) // the real request will report what is wrong
	}
}

// answer writes the reply to question, running the tools that the model calls on the way. It goes on from the steps that are done.
func (m mind) answer(ctx context.Context, turn session.Turn, question string, done []session.Step, write func(string), call func([]session.Call) []session.Call) (cutShort bool, err error) {
	request, err := m.request(turn, question)
	if err != nil {
		return false, err
	}
	for _, step := range done {
		request.Messages = appendStep(request.Messages, step)
		fit(request.Messages, m.room(turn))
	}
	wrote, usedIDs := false, map[string]bool{}
	for round := range maxRounds {
		reply, err := m.endpoint.Stream(ctx, request, write)
		if errors.Is(err, llm.ErrStalled) && m.ours {
			m.stop()
		}
		if errors.Is(err, llm.ErrNoTools) && round > 0 {
			return false, errors.New(err.Error()) // tools have run, so the turn must not be taken again
		} else if err != nil {
			return false, err
		}
		if round == 0 && request.Tools != nil {
			m.pace.note(reply.Wait)
		}
		turn.Used(m.endpoint.Model, usage.Tokens{Input: reply.Usage.Input, Output: reply.Usage.Output})
		if wrote = wrote || reply.Text != ""; len(reply.Calls) == 0 {
			if !wrote {
				return false, errors.New("the language model gave an empty answer")
			}
			return reply.CutShort, nil
		}
		step := session.Step{Text: reply.Text}
		for _, asked := range reply.Calls {
			if usedIDs[asked.ID] { // some servers number each reply's calls afresh
				asked.ID = fmt.Sprintf("%s_%d", asked.ID, len(usedIDs))
			}
			usedIDs[asked.ID] = true
			step.Calls = append(step.Calls, session.Call{ID: asked.ID, Name: asked.Name, Arguments: asked.Arguments})
		}
		step.Calls = call(step.Calls)
		request.Messages = appendStep(request.Messages, step)
		fit(request.Messages, m.room(turn))
	}
	return false, errors.New("the language model kept calling tools, and never answered")
}

// room is what the context has left for history and the question.
func (m mind) room(turn session.Turn) int {
	room := m.contextTokens - answerTokens - session.Tokens(turn.Instructions)
	if m.callsTools {
		for _, tool := range turn.Tools {
			room -= session.Tokens(tool.Name + tool.Description + string(tool.Parameters))
		}
	}
	return room
}

// comfortable is how much of that room history usually gets.
func (m mind) comfortable(room int) int {
	if m.onCPU {
		return min(room-usualQuestion, m.contextTokens/cpuShare)
	}
	return room - usualQuestion
}

// request builds the prompt from as much history as fits.
func (m mind) request(turn session.Turn, question string) (llm.Request, error) {
	question = session.WithMention(question, turn.Attachments)
	request := llm.Request{SkipThinking: m.thinks, Temperature: m.temperature, Messages: []llm.Message{{Role: llm.System, Text: turn.Instructions}}}
	room := m.room(turn)
	if m.callsTools {
		for _, tool := range turn.Tools {
			request.Tools = append(request.Tools, llm.Tool{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters})
		}
	}
	if m.ours {
		request.MaxTokens = answerTokens
		// Ollama would cut the prompt without a word.
		if over := session.Tokens(question) - room; over > 0 {
			return request, fmt.Errorf("the message and your documents come to about %d tokens, and the language model has room for %d: shorten them, or raise %s",
				m.contextTokens-answerTokens+over, m.contextTokens-answerTokens, config.LLMContext.Name)
		}
	}
	history, comfortable := turn.History, m.comfortable(room)
	if len(history) > 0 && history[0].Origin == session.FromSummary && history[0].Tokens()+session.Tokens(question) < room {
		request.Messages = appendExchange(request.Messages, history[0])
		room, history = room-history[0].Tokens(), history[1:]
	}
	for _, exchange := range recent(history, comfortable, room-session.Tokens(question)) {
		request.Messages = appendExchange(request.Messages, exchange)
	}
	request.Messages = appendUser(request.Messages, question)
	return request, nil
}
