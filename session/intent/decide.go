package intent

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"qwenaudio/internal/api"
	"qwenaudio/internal/approval"
	"qwenaudio/session/tools"
)

const (
	// Text that is longer than maxRequest, or has paragraphs, was pasted or piped. What it says is not the user's order.
	maxRequest = 400
	maxLikely  = 3
)

// Decide runs no tool, so it is safe on words that may not be final. asked is the Question of the turn before, if any.
func (r Router) Decide(ctx context.Context, text string, asked *Question) (Plan, error) {
	voice := wordingFor(text, r.Scene)
	if opening, _, paragraphs := strings.Cut(text, "\n\n"); paragraphs || utf8.RuneCountInString(text) > maxRequest {
		return r.handOver(opening, text, voice), nil
	}
	raw, text := text, tidy(text)
	if asked != nil {
		if plan, answered := r.resume(ctx, text, asked); answered {
			return plan, nil
		}
	}
	if plan, taken := r.takeBack(ctx, text, voice); taken {
		return plan, nil
	}
	decision := approval.Verdict(text)
	if decision != "" && r.Approval && r.offer(consentTool) != nil {
		consent := request{kind: written, named: true, call: api.IntendedCall{Tool: consentTool, Arguments: encode(arguments{Decision: decision})}}
		return r.plan([]request{consent}, voice), nil
	}
	if decision != "" && kindNamed(bare(text)) != stop {
		return Plan{}, nil
	}
	if holds("talk", bare(text)) || holds("greeting", bare(text)) && !slices.ContainsFunc(r.Tasks(), isWork) {
		return Plan{}, nil
	}
	if holds("rescheduling", bare(text)) { // no tool does that, and its words would set a second one
		return Plan{Say: voice.NoChange}, nil
	}
	return r.decide(ctx, raw, text, voice)
}

func (r Router) decide(ctx context.Context, raw, said string, voice wording) (Plan, error) {
	var requests []request
	text, guessed := corrected(bare(said))
	rest, aside := "", false
	for _, clause := range clauses(text) {
		got, err := r.read(ctx, clause, requests != nil && requests[len(requests)-1].List != "")
		switch requests = append(requests, got.requests...); {
		case err != nil:
			return Plan{}, err
		case got.requests != nil:
		case clause == text:
			return Plan{Unaided: got.unaided, Everything: r.Capable && (got.unaided || got.foreign)}, nil
		case holds("question", clause):
			rest = clause
			fallthrough
		default:
			aside = true
		}
	}
	requests = weigh(requests, said, aside, voice)
	for i, q := range requests {
		requests[i].unsure = q.unsure || guessed && q.kind.changes()
	}
	if len(requests) == 0 {
		return Plan{}, nil
	}
	if len(requests) == 1 && !aside && text == bare(said) {
		requests[0].quote(bare(fluent(raw)))
	}
	plan := r.plan(requests, voice)
	plan.Rest = rest
	return plan, nil
}

// quote gives a task the words as they were typed, since a slip may be its very subject: "rename serach to search".
func (q *request) quote(typed string) {
	if q.Objective == "" {
		return
	}
	switch action, m := named(typed); {
	case action == q.kind && m.has("text"):
		q.Objective = definite(m.get("text"))
	case q.Objective == tidy(typed):
		q.Objective = typed
	}
}

// weigh judges requests by the whole utterance, which may hold one without making it: "the sign said, clear the list",
// "remind me to stop and clear the list". aside says that some of it is no request.
func weigh(requests []request, said string, aside bool, voice wording) (kept []request) {
	doubt, graveDoubt, afterReminder := holds("doubt", said), holds("grave doubt", said), false
	for _, q := range requests {
		doubted := q.kind.changes() && (doubt || q.grave() && (graveDoubt || q.named && q.digresses()))
		if doubted && q.support < toAgree {
			aside = true
			continue
		}
		q.unsure = q.unsure || doubted && !q.grave()
		q.named = q.named && !doubted && !aside && (!afterReminder || q.kind == remember)
		aside = aside || !q.named
		afterReminder = afterReminder || q.kind == remind && q.Reminder != voice.Timer
		kept = append(kept, q)
	}
	return kept
}

// digresses reports free text that is more or less than an argument. A standing instruction may well say "your".
func (q request) digresses() bool {
	if q.kind == startTask && holds("steering", q.Objective) {
		return true
	}
	return q.subject() != nil && q.Document != api.UserDocument && holds("digression", *q.subject()) ||
		holds("no item", q.List) || slices.ContainsFunc(q.Items, func(item string) bool { return holds("no item", item) })
}

func isWork(task api.Task) bool { return task.Status != api.StatusScheduled }

func kindNamed(text string) kind {
	action, _ := named(text)
	return action
}

// handOver takes a long text for a task only if it opens by asking for one.
func (r Router) handOver(opening, whole string, voice wording) Plan {
	opening = string([]rune(opening)[:min(utf8.RuneCountInString(opening), maxRequest)])
	action, m := named(bare(tidy(opening)))
	if action != startTask && action != followUp || m.has("when") || holds("label", opening) {
		return Plan{}
	}
	task := r.newRequest(action, m, opening)
	task.Objective, task.named = whole, !m.ambiguous && !holds("doubt", opening) && !holds("grave doubt", opening)
	return r.plan([]request{task}, voice)
}

func (r Router) offer(name string) tools.Set {
	if at := slices.IndexFunc(r.Tools, func(tool tools.Tool) bool { return tool.Name == name }); at >= 0 {
		return r.Tools[at : at+1 : at+1]
	}
	return nil
}

// likelyTools costs the model a round, which "who is my sister?" is spared: it is like a fact to keep, but asks for one.
func (r Router) likelyTools(guesses []guess, text string) (likely tools.Set) {
	for _, g := range guesses[:maxLikely] {
		if g.chance >= toOffer && (g.kind != remember || !holds("question", text)) && !slices.ContainsFunc(likely, func(tool tools.Tool) bool { return tool.Name == g.kind.tool() }) {
			likely = append(likely, r.offer(g.kind.tool())...)
		}
	}
	return likely
}

// delegate lets a capable model choose. Its choice is still no consent.
func (r Router) delegate(ctx context.Context, offered tools.Set) (reading, error) {
	if offered == nil {
		return reading{}, nil
	}
	call, err := r.Choose(ctx, offered, true)
	if err != nil || call.Tool == "" {
		return reading{}, err
	}
	return one(request{kind: written, call: call, arguments: decode[arguments](call.Arguments)}), nil
}
