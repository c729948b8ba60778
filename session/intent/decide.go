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

// How likely a kind must be.
const (
	whenWorded = 0.15 // to act, if its wording stands later in the request
	whenCued   = 0.5  // to act, if some word bears it out
	toAsk      = 0.8  // to ask back, if none does
	toOffer    = 0.12 // for a capable model to be offered its tool
)

// Decide runs no tool, so it is safe on words that may not be final. asked is the Question of the turn before, if any.
func (r Router) Decide(ctx context.Context, text string, asked *Question) (Plan, error) {
	voice := wordingFor(text, r.Scene)
	if opening, _, paragraphs := strings.Cut(text, "\n\n"); paragraphs || utf8.RuneCountInString(text) > maxRequest {
		return r.handOver(opening, text, voice), nil
	}
	text = tidy(text)
	if asked != nil {
		if plan, answered := r.resume(ctx, text, asked); answered {
			return plan, nil
		}
	}
	if decision := approval.Verdict(text); decision != "" && r.Approval && r.offer(consentTool) != nil {
		consent := request{kind: written, named: true, call: api.IntendedCall{Tool: consentTool, Arguments: encode(arguments{Decision: decision})}}
		return r.plan([]request{consent}, voice), nil
	} else if decision != "" && kindNamed(bare(text)) != stop {
		return Plan{}, nil
	}
	text = bare(text)
	if isTalk(text) || holds("greeting", text) && !slices.ContainsFunc(r.Tasks(), isWork) {
		return Plan{}, nil
	}
	return r.decide(ctx, text, voice)
}

func (r Router) decide(ctx context.Context, text string, voice wording) (Plan, error) {
	var requests []request
	rest, aside := "", false
	for _, clause := range clauses(text) {
		got, err := r.read(ctx, clause, clause != text)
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
	// Other words may hold a request without making it: "the sign said, clear the list", "remind me to stop and clear the list".
	afterReminder := false
	for i, q := range requests {
		requests[i].named = q.named && !aside && (!afterReminder || q.kind == remember)
		aside = aside || !q.named
		afterReminder = afterReminder || q.kind == remind && q.Reminder != voice.Timer
	}
	plan := r.plan(requests, voice)
	plan.Rest = rest
	return plan, nil
}

// isTalk reports a refusal of an action, or talk about one.
func isTalk(text string) bool { return holds("talk", text) && first("talk", '!', text) == nil }

func isWork(task api.Task) bool { return task.Status != api.StatusScheduled }

// doubtful reports words that name an action, but may not be asking for it now.
func doubtful(action kind, text string) bool {
	// An objective, a fact or a query may well hold an "if".
	freeText := slices.Contains([]kind{remind, startTask, followUp, remember, search}, action)
	return first(action, '?', text) != nil || holds("musing", text) || !freeText && holds("condition", text)
}

// negated reports a match that follows a "not".
func negated(text string, m *match) bool { return m != nil && holds("negation", text[:m.start]) }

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
	task.Objective, task.named = whole, !doubtful(action, bare(tidy(opening)))
	return r.plan([]request{task}, voice)
}

// A reading is what one clause came to.
type reading struct {
	requests []request
	unaided  bool // there is no embedding model
	foreign  bool // it does not know the language
}

func one(r request) reading { return reading{requests: []request{r}} }

func (r Router) read(ctx context.Context, text string, joined bool) (reading, error) {
	action, m := named(text)
	if joined && action == "" && holds("back", text) {
		show := r.newRequest(listShow, nil, text)
		show.sameList = true
		return one(show), nil
	}
	// "Look up order 12" may be meant for a tool of the user's, and then must not go to a search site.
	if action != "" && (action != search || m.has("web") || r.external() == nil) {
		return r.outright(ctx, action, m, text)
	}
	model := r.Model(ctx)
	if model == nil || !model.multilingual && !model.familiar(text) {
		if action != "" {
			return r.outright(ctx, action, m, text)
		}
		return reading{requests: r.byWords(ctx, text), unaided: model == nil, foreign: model != nil}, nil
	}
	vector, err := model.vectorOf(ctx, text)
	if err != nil {
		return reading{}, err
	}
	guesses := model.classifier.guesses(text, vector)
	likely, sure := r.byLikeness(ctx, guesses, text)
	switch theirs, likeness, err := r.nearestExternal(ctx, model, text, guesses[0].kind == freshFacts); {
	case err != nil:
		return reading{}, err
	case likeness >= surelyExternal || likeness >= maybeExternal && !sure && action == "":
		return r.useExternal(ctx, theirs, text, likeness >= surelyExternal && model.familiar(text))
	case action != "":
		return r.outright(ctx, action, m, text)
	case sure && model.familiar(text) && (!r.Capable || likely[0].lacks() == ""):
		return reading{requests: likely}, nil
	case r.Capable:
		return r.delegate(ctx, r.likelyTools(guesses))
	case likely != nil && model.familiar(text):
		likely[0].unsure = true
		return reading{requests: likely}, nil
	}
	return reading{}, nil
}

func (r Router) outright(ctx context.Context, action kind, m *match, text string) (reading, error) {
	asked := r.newRequest(action, m, text)
	asked.named = !doubtful(action, text)
	if asked.when.unclear && r.Capable {
		return r.delegate(ctx, r.offer(remindTool))
	}
	return reading{requests: r.aim(ctx, asked)}, nil
}

// byWords is a guess to ask back about, when there is no model that could do better.
func (r Router) byWords(ctx context.Context, text string) []request {
	for _, action := range rules().actions {
		if m := first(action, '+', text); m != nil && !negated(text, m) && !r.Capable && first(action, '!', text) == nil && r.offer(action.tool()) != nil {
			asked := r.newRequest(action, m, text)
			asked.unsure = true
			return r.aim(ctx, asked)
		}
	}
	return nil
}

// byLikeness returns the likeliest request, if any, and whether it is sure enough to act on.
func (r Router) byLikeness(ctx context.Context, guesses []guess, text string) (likely []request, sure bool) {
	// The model knows the topic better than the verb: adding to a list is much like taking off it.
	topics := map[string]float64{}
	for _, g := range guesses {
		topics[g.kind.topic()] += g.chance
	}
	possible := slices.DeleteFunc(slices.Clone(guesses), func(g guess) bool {
		return g.kind.topic() == "" || topics[g.kind.topic()] < whenWorded || first(g.kind, '!', text) != nil || g.kind.tool() != "" && r.offer(g.kind.tool()) == nil
	})
	for _, action := range rules().actions {
		if slices.ContainsFunc(possible, func(g guess) bool { return g.kind == action }) {
			if asked, found := r.worded(action, text); found {
				return r.aim(ctx, asked), true
			}
		}
	}
	if len(possible) == 0 || topics[possible[0].kind.topic()] < whenCued || possible[0].chance < whenCued/2 {
		return nil, false
	}
	best := possible[0]
	m := first(best.kind, '~', text)
	if negated(text, m) || m == nil && (best.chance < toAsk || best.kind.tool() == "") {
		return nil, false
	}
	asked := r.newRequest(best.kind, m, text)
	asked.unsure = asked.unsure || best.kind == search // so that not even its subject is asked for
	return r.aim(ctx, asked), m != nil
}

// worded finds an action's wording anywhere in text, and prefers one that gives all its arguments.
func (r Router) worded(action kind, text string) (asked request, found bool) {
	for _, p := range patterns(action, text) {
		if p.mark != '=' && p.mark != '+' {
			continue
		}
		if m := matchOf(p.anywhere(), text); m != nil && !negated(text, m) {
			if candidate := r.newRequest(action, m, text); candidate.lacks() == noSlot {
				return candidate, true
			} else if !found {
				asked, found = candidate, true
			}
		}
	}
	return asked, found
}

func (r Router) offer(name string) tools.Set {
	if at := slices.IndexFunc(r.Tools, func(tool tools.Tool) bool { return tool.Name == name }); at >= 0 {
		return r.Tools[at : at+1 : at+1]
	}
	return nil
}

func (r Router) likelyTools(guesses []guess) (likely tools.Set) {
	for _, g := range guesses[:maxLikely] {
		if g.chance >= toOffer && !slices.ContainsFunc(likely, func(tool tools.Tool) bool { return tool.Name == g.kind.tool() }) {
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
