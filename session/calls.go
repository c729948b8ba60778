package session

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/session/tools"
)

const (
	// maxCallsPerTurn stops a model that calls tools in a loop.
	maxCallsPerTurn = 12
	// lateWords is how long a tool waits for a cloud voice's transcript.
	lateWords      = 3 * time.Second
	recentMessages = 8
)

// A toolRun is a call in progress, which outlives an interruption: a model that
// never learnt of its result would run the tool again.
type toolRun struct {
	turn   *turn
	tool   tools.Tool
	call   tools.Call
	shown  api.ToolCall
	done   chan struct{}
	held   chan struct{} // closes if it has to wait for approval
	result tools.Result  // set before done closes

	asked    bool   // the user, for approval
	withdraw func() // takes that question back
	refused  bool
	reported bool // to the model, as the outcome of the user's spoken answer
}

func (r reporter) Call(ctx context.Context, calls []Call) []Call {
	started := make(chan []*toolRun, 1)
	select {
	case <-r.t.final:
		r.answer(func() {
			var runs []*toolRun
			for _, call := range calls {
				runs = append(runs, r.s.startCall(r.t, call))
			}
			started <- runs
		})
	case <-ctx.Done():
	}
	answered := slices.Clone(calls)
	for i := range answered {
		answered[i].Result = unfinished
	}
	select {
	case runs := <-started:
		for i, run := range runs {
			select {
			case <-run.done:
				answered[i].Result = run.result.JSON
			case <-ctx.Done():
			}
		}
	case <-ctx.Done():
	}
	return answered
}

// startCall runs a tool, at most once for an id.
func (s *Session) startCall(t *turn, call Call) *toolRun {
	if at := slices.IndexFunc(t.runs, func(run *toolRun) bool { return run.shown.ID == call.ID }); at >= 0 {
		return t.runs[at]
	}
	run := &toolRun{
		turn: t, tool: t.tools.Find(call.Name), shown: api.ToolCall{ID: call.ID, Name: call.Name},
		done: make(chan struct{}), held: make(chan struct{}),
		call: tools.Call{Arguments: json.RawMessage(call.Arguments), Unprompted: t.readOutside, Turn: s.toolView(t)},
	}
	refusal, earlier := t.overLimit(run), t.runs
	t.runs = append(t.runs, run)
	s.remember(t, record{Kind: toolCalled, Call: &call})
	if run.tool.Show != nil && refusal == nil {
		run.shown.Subject, run.shown.SentTo = run.tool.Show(run.call)
		run.shown.Subject = plain.Clip(plain.Line(run.shown.Subject), 200)
	}
	s.broadcast(api.Event{Type: api.ToolStarted, TurnID: t.id, Tool: new(run.shown)})
	released := t.released
	go func() {
		run.awaitTurn(earlier)
		if refusal == nil {
			refusal = s.confirm(run)
		}
		began := time.Now()
		var result tools.Result
		if refusal == nil {
			result = run.tool.Do(context.Background(), run.call)
		} else {
			result = tools.Failure(refusal)
		}
		took := time.Since(began)
		if run.tool.Description != "" { // any other name is the model's invention, and may hold what was said
			s.log.Info("tool.done", "turnId", t.id, "tool", run.tool.Name, "startMs", began.Sub(released).Milliseconds(),
				"durationMs", took.Milliseconds(), "failed", result.Problem != "")
		}
		s.work.Push(func() { s.endCall(run, result, took) })
	}()
	return run
}

func (run *toolRun) awaitTurn(earlier []*toolRun) {
	for _, other := range earlier {
		if run.tool.InOrder && other.tool.InOrder {
			select {
			case <-other.done:
			case <-other.held:
			}
		}
	}
}

// overLimit says why the turn may not make one more call.
func (t *turn) overLimit(next *toolRun) error {
	sameTool := 0
	for _, run := range t.runs {
		if run.tool.Name != next.tool.Name {
			continue
		}
		sameTool++
		if string(run.call.Arguments) == string(next.call.Arguments) && !next.tool.Repeatable {
			return &tools.Error{Code: "duplicate", Message: "this call was already made", Body: json.RawMessage(`{"status":"duplicate"}`)}
		}
	}
	if limit := next.tool.MaxCallsPerTurn; len(t.runs) >= maxCallsPerTurn || limit > 0 && sameTool >= limit {
		return tools.Errorf("tool_loop_limit", "Too many tool calls in one turn. Answer with what you have.")
	}
	return nil
}

func (s *Session) endCall(run *toolRun, result tools.Result, took time.Duration) {
	t := run.turn
	run.result, t.readOutside = result, t.readOutside || run.tool.Outside
	run.shown.DurationMs, run.shown.Failed, run.shown.Problem = took.Milliseconds(), result.Problem != "", plain.Clip(result.Problem, 300)
	change := record{Kind: toolReturned, Call: &Call{ID: run.shown.ID, Result: result.JSON}}
	if run.tool.Outside {
		change.Sources = run.call.Sources.All()
	}
	s.remember(t, change)
	s.broadcast(api.Event{Type: api.ToolDone, TurnID: t.id, Tool: new(run.shown), Citations: s.past.find(t.id).Sources})
	close(run.done)
	s.followApproval(run)
}

// toolView is what the turn's tools may know of it.
func (s *Session) toolView(t *turn) *tools.Turn {
	if t.view != nil {
		return t.view
	}
	t.view = &tools.Turn{SessionID: s.journal.header.ID, TurnID: t.id, Words: t.awaitWords, Recent: s.past.recent(t.id, recentMessages)}
	if t.notice == nil {
		t.view.Began, t.view.HandsFree = t.began, t.handsFree
	}
	for _, exchange := range s.past.exchanges {
		for i, kept := range exchange.Attachments {
			file := tools.File{Name: kept.Name, MIME: kept.MIME, Path: kept.Path, Current: exchange.TurnID == t.id}
			if file.Current {
				file.Data = t.attachments[i].Data
			}
			t.view.Files = append(t.view.Files, file)
		}
	}
	return t.view
}

// awaitWords may be called from any goroutine.
func (t *turn) awaitWords(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, lateWords)
	defer cancel()
	select {
	case <-t.worded:
		return t.words
	case <-ctx.Done():
		return ""
	}
}
