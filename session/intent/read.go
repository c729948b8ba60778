package intent

import (
	"context"
	"slices"
	"strconv"
)

// A clause has two witnesses: its wording, and the classifier. What changes anything runs unasked only on the word
// of both. On the word of one it is read back, and otherwise it is a plain question.

// How likely the classifier must find a topic, or a kind.
const (
	toAgree   = 0.6  // with words that are ambiguous or grave
	toHear    = 0.3  // ambiguous words at all
	toAllow   = 0.15 // any other wording
	whenLoose = 0.45 // for wording that is not at the head
	toVouch   = 0.7  // for words that are both, or for an action with no wording
	toInsist  = 0.85 // on deleting what is not there, or on asking about a mere topic
	toAsk     = 0.55 // for an everyday topic with no wording to be asked about
	toOffer   = 0.12 // for a capable model to be offered its tool
)

// A reading is what one clause came to.
type reading struct {
	requests []request
	unaided  bool // there is no embedding model
	foreign  bool // it does not know the language
}

func one(r request) reading { return reading{requests: []request{r}} }

func (r Router) read(ctx context.Context, text string, afterList bool) (reading, error) {
	action, m := named(text)
	if more := find("same list", text); afterList && action == "" && more != nil {
		switch action = listShow; {
		case more.has("off"):
			action = listRemove
		case more.has("items"):
			action = listAdd
		}
		asked := r.newRequest(action, more, text)
		asked.sameList, asked.named, asked.unsure, asked.support = true, !deferred(asked, text), false, 1
		return one(asked), nil
	}
	if action != "" && !m.ambiguous && !action.changes() {
		return r.outright(ctx, action, m, text, 1)
	}
	if m := first(status, '+', text); action == "" && m != nil {
		if _, running := r.workCalled(m.get("text")); running { // which is a better witness than the classifier
			return r.outright(ctx, status, m, text, 1)
		}
	}
	if task, found := r.numbered(find("numbered", text)); found && action == "" {
		return one(request{kind: cancel, arguments: arguments{WorkID: strconv.Itoa(task.Number)}, about: task.Objective, support: 1}), nil
	}
	model := r.Model(ctx)
	switch {
	case model == nil && action != "" && m.ambiguous && r.newRequest(action, m, text).grave():
		return r.outright(ctx, action, m, text, toHear)
	case model == nil && action != "":
		return r.outright(ctx, action, m, text, 1)
	case model == nil || action == "" && !model.multilingual && !model.familiar(text):
		return reading{requests: r.byWords(ctx, text), unaided: model == nil, foreign: model != nil}, nil
	}
	guesses, err := model.guesses(ctx, text)
	if err != nil {
		return reading{}, err
	}
	if action != "" && m.ambiguous && supportFor(action, guesses) < min(action.loosely(), toHear) {
		action = ""
	}
	support := supportFor(action, slices.DeleteFunc(slices.Clone(guesses), func(g guess) bool { return action.unlike(g.kind) }))
	// "Look up order 12" may be meant for a tool of the user's, and then must not go to a search site.
	if action != "" && (action != search || m.has("web")) {
		return r.outright(ctx, action, m, text, support)
	}
	likely, sure := r.byLikeness(ctx, guesses, text)
	switch theirs, likeness, err := r.nearestExternal(ctx, model, text, guesses[0].kind == freshFacts); {
	case err != nil:
		return reading{}, err
	case likeness >= surelyExternal || likeness >= maybeExternal && !sure && action == "":
		return r.useExternal(ctx, theirs, text, likeness >= surelyExternal && model.familiar(text))
	case action != "":
		return r.outright(ctx, action, m, text, support)
	case sure && model.familiar(text) && (!r.Capable || likely[0].lacks() == ""):
		return reading{requests: likely}, nil
	case r.Capable && !model.reads(text):
		return reading{foreign: true}, nil
	case r.Capable:
		return r.delegate(ctx, r.likelyTools(guesses, text))
	case likely != nil && model.familiar(text):
		likely[0].unsure = true
		return reading{requests: likely}, nil
	}
	return reading{}, nil
}

// supportFor goes by topic, which the model knows better than the verb: adding to a list is much like taking off it.
func supportFor(action kind, guesses []guess) (chance float64) {
	for _, g := range guesses {
		if g.kind.topic() == action.topic() {
			chance += g.chance
		}
	}
	return chance
}

// unlike reports a kind that is no witness for starting or ending something, although it has the same topic:
// whoever may be stopping a task has not asked for a new one.
func (k kind) unlike(other kind) bool {
	for _, alike := range [][]kind{{startTask, followUp}, {cancel, unschedule, undo}, {listRemove, listClear, listDrop}, {forget}} {
		if slices.Contains(alike, k) {
			return !slices.Contains(alike, other)
		}
	}
	return false
}

// outright is for words that name an action at the head of a clause.
func (r Router) outright(ctx context.Context, action kind, m *match, text string, support float64) (reading, error) {
	asked := r.newRequest(action, m, text)
	agreed := support >= toVouch || support >= toAgree && (!m.ambiguous || !asked.grave())
	asked.support, asked.named = support, (agreed || !asked.grave()) && !deferred(asked, text) && !m.has("unread")
	if m.ambiguous {
		asked.support = min(support, toVouch) // too little to insist on
	}
	asked.unsure = asked.unsure || support < toAllow || m.ambiguous && !agreed && asked.kind.changes() && asked.lacks() == noSlot
	if asked.when.unclear && r.Capable {
		return r.delegate(ctx, r.offer(remindTool))
	}
	return reading{requests: r.aim(ctx, asked)}, nil
}

// deferred reports a request that would be done now, although its words put it off.
func deferred(q request, text string) bool {
	switch q.kind {
	case startTask, followUp:
		return holds("postponed", text)
	case remind, remember, search, listAdd: // a fact or a query may well hold an "if"
		return false
	}
	return holds("condition", text)
}

// unmeant reports a match that follows a "not" or, if it would change something, the likes of "Tom wants to".
func unmeant(action kind, text string, m *match) bool {
	return m != nil && (holds("negation", text[:m.start]) || action.changes() && holds("mention", text[:m.start]+gap+text[m.start:]))
}

// byWords is a guess to ask back about, when there is no model that could do better.
func (r Router) byWords(ctx context.Context, text string) []request {
	for _, action := range rules().actions {
		if m := first(action, '+', text); m != nil && !unmeant(action, text, m) && !r.Capable && !rulesOut(action, text) && r.offer(action.tool()) != nil {
			asked := r.newRequest(action, m, text)
			asked.unsure = true
			return r.aim(ctx, asked)
		}
	}
	return nil
}

// everyday kinds are about lists, reminders and the time. These have nouns of their own, which count for much.
func (k kind) everyday() bool {
	return slices.Contains([]string{notesTool, remindTool, clockTool}, k.topic())
}

// loosely is the support that wording further in needs.
func (k kind) loosely() float64 {
	switch {
	case !k.everyday():
		return whenLoose
	case k.changes():
		return toHear
	}
	return toAllow
}

// byLikeness returns the likeliest request, if any, and whether some wording bears it out.
func (r Router) byLikeness(ctx context.Context, guesses []guess, text string) (likely []request, sure bool) {
	possible := slices.DeleteFunc(slices.Clone(guesses), func(g guess) bool {
		return g.kind.topic() == "" || supportFor(g.kind, guesses) < g.kind.loosely() || rulesOut(g.kind, text) || g.kind.tool() != "" && r.offer(g.kind.tool()) == nil
	})
	if len(possible) == 0 {
		return nil, false
	}
	aimed := func(asked request, support float64) []request {
		asked.support, asked.unsure = support, asked.unsure || asked.kind.changes() && !asked.grave() && support < toAgree
		asked.unsure = asked.unsure || asked.kind == listShow && r.strange(asked.List) && support < toVouch
		return r.aim(ctx, asked)
	}
	for _, action := range rules().actions {
		if slices.ContainsFunc(possible, func(g guess) bool { return g.kind == action }) {
			switch asked, found, mentioned := r.worded(action, text); {
			case found:
				return aimed(asked, supportFor(action, guesses)), true
			case mentioned && guesses[0].kind.changes(): // "read out what I put on my list" is still a request
				return nil, false
			}
		}
	}
	best := possible[0]
	m := first(best.kind, '~', text)
	topic := supportFor(best.kind, guesses)
	if topic < whenLoose || best.chance < max(best.kind.loosely(), toHear) || unmeant(best.kind, text, m) {
		return nil, false
	}
	asked := r.newRequest(best.kind, m, text)
	if m == nil && !worthAsking(asked, best.chance, topic) {
		return nil, false
	}
	asked.unsure = asked.unsure || best.kind == search // so that not even its subject is asked for
	return aimed(asked, best.chance), m != nil
}

// worthAsking judges a guess that no wording bears out, by the chance of its kind and that of its topic.
func worthAsking(q request, chance, topic float64) bool {
	switch {
	case q.kind.everyday():
		return topic >= toAsk
	case q.lacks() != noSlot:
		return chance >= toInsist
	}
	return chance >= toVouch && q.kind.tool() != ""
}

// worded finds an action's wording anywhere in text, and prefers one that gives all its arguments.
func (r Router) worded(action kind, text string) (asked request, found, mentioned bool) {
	for _, p := range patterns(action, text) {
		if !p.naming() && p.mark != '+' {
			continue
		}
		switch m := matchOf(p.anywhere(), text); {
		case !m.fits():
		case unmeant(action, text, m):
			mentioned = true
		default:
			if candidate := r.newRequest(action, m, text); candidate.lacks() == noSlot {
				return candidate, true, false
			} else if !found {
				asked, found = candidate, true
			}
		}
	}
	return asked, found, mentioned
}
