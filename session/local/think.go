package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"qwenaudio/internal/llm"
	"qwenaudio/internal/queue"
	"qwenaudio/session"
	"qwenaudio/session/intent"
)

// A thought writes one reply. All that it does to the turn waits in the reply's queue until that is delivered.
type thought struct {
	*reply
	parts
	turn    session.Turn
	written *queue.Queue[token]
	wrote   bool
}

func (t *thought) write(text string) {
	t.wrote = true
	t.reports.Push(func() { t.turn.Write(text) })
	t.written.Push(token{text, time.Now()})
}

func (t *thought) call(ctx context.Context, calls []session.Call) []session.Call {
	if t.wrote {
		t.written.Push(token{"\n", time.Now()}) // "Let me check." need not wait for the tools
	}
	answered := make(chan []session.Call, 1)
	t.reports.Push(func() {
		go func() { answered <- t.turn.Call(ctx, calls) }()
	})
	select {
	case calls = <-answered:
	case <-ctx.Done():
	}
	return calls
}

func (t *thought) think(ctx context.Context) error {
	if t.turn.Say != "" {
		t.write(t.turn.Say)
		return nil
	}
	m, err := t.mind(ctx)
	if err != nil {
		return err
	}
	if err = t.thinkWith(ctx, m); !errors.Is(err, llm.ErrNoTools) || t.wrote {
		return err
	}
	m.callsTools = false
	m.pace.setRefusal(true)
	if t.parts, err = t.voice.load(t.turn); err == nil { // the first stage needs its model now
		err = t.thinkWith(ctx, m)
	}
	m.pace.setRefusal(err == nil || ctx.Err() != nil) // if it fails without them too, the tools were not the trouble
	return err
}

func (t *thought) thinkWith(ctx context.Context, m mind) error {
	s := t.stage(m, t.turn)
	switch {
	case s == nil:
		return t.answer(ctx, m, t.turn, t.question)
	case t.turn.Notice, t.turn.Background:
		return t.answer(ctx, m, s.turn, t.question)
	}
	s.router.Choose = s.chooser(m, t.question)
	plan, err := s.router.Decide(ctx, t.question, t.voice.engines.questions.open(t.turn))
	if err != nil {
		return err
	}
	t.warnOfEmbedder(ctx, plan)
	switch {
	case plan.Everything:
		return t.answer(ctx, m, t.turn, t.question)
	case t.turn.Rehearsal != nil:
		t.turn.Rehearsal(plan.DryRun())
		return nil
	}
	return t.follow(ctx, m, s, plan)
}

// follow carries out a plan.
func (t *thought) follow(ctx context.Context, m mind, s *stage, plan intent.Plan) error {
	switch {
	case plan.Question != nil:
		t.reports.Push(func() { t.voice.engines.questions.add(openQuestion{t.turn.ID, t.question, plan.Question}) })
		t.write(plan.Question.Text)
		return nil
	case plan.Calls != nil:
		if err := t.act(ctx, m, s, plan); err != nil || plan.Rest == "" {
			return err
		}
		t.write(" ")
	case plan.Again:
		t.write(cmp.Or(lastAnswer(t.turn.History), plan.Say))
		return nil
	case plan.Say != "":
		t.write(plan.Say)
		return nil
	}
	question, err := s.withFacts(ctx, cmp.Or(plan.Rest, t.question))
	if err != nil {
		return err
	}
	return t.answer(ctx, m, s.turn, question)
}

func (t *thought) act(ctx context.Context, m mind, s *stage, plan intent.Plan) error {
	var step session.Step
	for _, intended := range plan.Calls {
		step.Calls = append(step.Calls, session.Call{ID: "call_" + uuid.NewString()[:8], Name: intended.Tool, Arguments: string(intended.Arguments)})
	}
	if step.Calls = t.call(ctx, step.Calls); ctx.Err() != nil {
		return ctx.Err()
	}
	var results []string
	for _, call := range step.Calls {
		results = append(results, call.Result)
	}
	report, more := plan.Report(results, m.callsTools)
	if !more {
		t.write(report)
		return nil
	}
	if report != "" {
		t.write(report + " ")
	}
	return t.answer(ctx, m, s.turn, t.question, step)
}

func (t *thought) answer(ctx context.Context, m mind, turn session.Turn, question string, done ...session.Step) error {
	cutShort, err := m.answer(ctx, turn, question, done, t.write, func(calls []session.Call) []session.Call { return t.call(ctx, calls) })
	if cutShort {
		t.reports.Push(func() { t.turn.Warn("the answer stops at the language model's length limit: ask it to go on") })
	}
	return err
}

// warnOfEmbedder says once to each client why a request may have gone unrecognised.
func (t *thought) warnOfEmbedder(ctx context.Context, plan intent.Plan) {
	if !plan.Unaided {
		return
	}
	message := fmt.Sprintf("everyday requests are understood better and sooner with an embedding model: run `%s`", strings.TrimSpace("qwenaudio models pull "+t.kit.Set))
	if _, err := t.embedder(ctx); err != nil {
		message = "everyday requests must be worded exactly: " + err.Error()
	}
	t.reports.Push(func() {
		if !t.voice.warned.Swap(true) {
			t.turn.Warn(message)
		}
	})
}

func lastAnswer(history []session.Exchange) string {
	for _, exchange := range slices.Backward(history) {
		if answer := exchange.Answer(); answer != "" {
			return answer
		}
	}
	return ""
}
