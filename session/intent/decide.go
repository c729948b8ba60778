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
	// maxJoined is how many requests one breath may hold.
	maxJoined = 4
	maxLikely = 3
)

// How likely a kind must be.
const (
	whenWorded = 0.2  // to act, if its wording stands later in the request
	whenCued   = 0.5  // to act, if some word bears it out
	toAsk      = 0.85 // to ask back, if none does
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
	if decision := approval.Verdict(text); decision != "" && r.Approval {
		consent := request{kind: written, named: true, call: api.IntendedCall{Tool: consentTool, Arguments: encode(arguments{Decision: decision})}}
		return r.plan([]request{consent}, voice), nil
	} else if decision != "" && kindNamed(bare(text)) != stop {
		return Plan{}, nil
	}
	text = bare(text)
	if holds("talk", text) {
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
		default:
			aside = true
		}
	}
	for i := range requests {
		// We cannot tell what an aside does to the rest: "the sign said, clear the list".
		requests[i].named = requests[i].named && !aside
	}
	plan := r.plan(requests, voice)
	plan.Rest = rest
	return plan, nil
}

func kindNamed(text string) kind {
	action, _ := named(text)
	return action
}

// handOver takes a long text for a task only if it opens by asking for one.
func (r Router) handOver(opening, whole string, voice wording) Plan {
	opening = string([]rune(opening)[:min(utf8.RuneCountInString(opening), maxRequest)])
	action, m := named(bare(tidy(opening)))
	if action != startTask && action != followUp || m.has("when") {
		return Plan{}
	}
	task := r.newRequest(action, m, opening)
	task.Objective, task.named = whole, true
	return r.plan([]request{task}, voice)
}

// clauses parts text wherever another request is named outright.
func clauses(text string) (found []string) {
	for len(found) < maxJoined-1 {
		left, right, ok := split(text)
		if !ok {
			break
		}
		found, text = append(found, left), right
	}
	return append(found, text)
}

func split(text string) (left, right string, ok bool) {
	var joints [][]int
	for _, p := range patterns("joint", text) {
		joints = append(joints, p.anywhere().FindAllStringIndex(text, -1)...)
	}
	slices.SortFunc(joints, slices.Compare)
	for _, joint := range joints {
		if left, right = bare(text[:joint[0]]), bare(text[joint[1]:]); left != "" && standsAlone(left, right, text) {
			return left, right, true
		}
	}
	return "", "", false
}

// standsAlone reports whether right is a request of its own, rather than more of left.
func standsAlone(left, right, whole string) bool {
	second, m := named(right)
	if holds("back", right) && kindNamed(left).tool() == notesTool {
		return true
	}
	switch first := kindNamed(left); {
	case second == "" || second == stop || second == again:
		return false
	case first == "":
		// "I have a call at two, remind me": the second needs the first.
		said := m.get("text") + m.get("items") + m.get("direction")
		needy := second == remind && !holds("timer", right) && (holds("anaphor", right) || holdsTime(left))
		return !needy && (said == "" || definite(said) != "") && kindNamed(whole) == "" && (second != listAdd || said != "") && (second != remember && second != search || said != "")
	case first == startTask || first == followUp:
		// An objective may well say "and search for other uses" or "and remove it from the list".
		return slices.Contains([]kind{remind, clock, listShow, remember, startTask}, second) || second == search && m.has("web") || second == listAdd && sameAs(m.get("list")) != ""
	}
	return true
}

func holdsTime(text string) bool {
	return holds("clock", text) || holds("delay", text) || holds("day", text)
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
		return reading{unaided: model == nil, foreign: model != nil}, nil
	}
	vector, err := model.vectorOf(ctx, text)
	if err != nil {
		return reading{}, err
	}
	guesses := model.classifier.guesses(text, vector)
	likely, sure := r.byLikeness(ctx, guesses, text)
	switch theirs, likeness, err := r.nearestExternal(ctx, model, text); {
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
	if asked.named = true; asked.when.unclear && r.Capable {
		return r.delegate(ctx, r.offer(remindTool))
	}
	return reading{requests: r.aim(ctx, asked)}, nil
}

// byLikeness returns the likeliest request, if any, and whether it is sure enough to act on.
func (r Router) byLikeness(ctx context.Context, guesses []guess, text string) (likely []request, sure bool) {
	for rank, g := range guesses {
		if g.chance < whenWorded {
			break
		}
		if g.kind == plainAnswer || g.kind == freshFacts || first(g.kind, '!', text) != nil || g.kind.tool() != "" && r.offer(g.kind.tool()) == nil {
			continue
		}
		m := first(g.kind, '=', text)
		if m != nil && g.kind != clock && g.kind != stop && g.kind != again { // theirs are too short to mean much further in
			return r.aim(ctx, r.newRequest(g.kind, m, text)), true
		}
		if m = first(g.kind, '~', text); rank == 0 && (m != nil && g.chance >= whenCued || g.chance >= toAsk && g.kind.tool() != "") {
			asked := r.newRequest(g.kind, m, text)
			asked.unsure = g.kind == search // it leaves the machine
			return r.aim(ctx, asked), m != nil
		}
	}
	return nil, false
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
