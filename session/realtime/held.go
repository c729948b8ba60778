package realtime

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"qwenaudio/internal/api"
	"qwenaudio/session"
)

// A heldTurn is a turn as the service has it, to be compared with the history.
type heldTurn struct {
	id      string
	version version
	// mendable means that it was taken on this link, and answers are still its items.
	mendable bool
	answers  []*answerItem
}

// A version is the part of an exchange that can change after its turn.
type version struct {
	interrupted bool
	heardMs     int
	results     string // a digest of its calls'
}

type answerItem struct {
	id      string
	samples int
}

func versionOf(exchange session.Exchange) version {
	var results []string
	for _, step := range exchange.Steps {
		for _, call := range step.Calls {
			results = append(results, call.Result)
		}
	}
	return version{exchange.Interrupted, exchange.HeardMs, digest(results...)}
}

// digest is empty for no texts.
func digest(texts ...string) string {
	if len(texts) == 0 {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", texts)))
}

func (h *heldTurn) answer(itemID string) *answerItem {
	if !slices.ContainsFunc(h.answers, func(a *answerItem) bool { return a.id == itemID }) {
		h.answers = append(h.answers, &answerItem{id: itemID})
	}
	return h.answers[slices.IndexFunc(h.answers, func(a *answerItem) bool { return a.id == itemID })]
}

// reconcile makes what the service holds agree with the start of history, or reports that it cannot.
func (l *link) reconcile(ctx context.Context, history []session.Exchange) bool {
	if len(l.held) > len(history) {
		return false
	}
	for i, held := range l.held {
		want := versionOf(history[i])
		if held.id != history[i].TurnID || held.version != want && !l.mend(ctx, held, history[i]) {
			return false
		}
		if held.version != want {
			held.version, held.mendable = want, false
		}
	}
	return true
}

// mend cuts an interrupted answer to what was heard of it.
func (l *link) mend(ctx context.Context, held *heldTurn, exchange session.Exchange) bool {
	if !held.mendable || held.version.results != versionOf(exchange).results {
		return false
	}
	switch soundless := slices.ContainsFunc(held.answers, func(a *answerItem) bool { return a.samples == 0 }); {
	case len(held.answers) == 0 && exchange.Answer() == "":
		return true
	case l.service.Truncates && !soundless:
		l.truncate(held.answers, exchange.HeardMs)
		return true
	case l.service.Deletes && held == l.held[len(l.held)-1] && held.version.results == "":
		for _, answer := range held.answers {
			l.send(clientFrame{Type: deleteItem, ItemID: answer.id})
		}
		return l.add(ctx, l.patience.ack, exchangeItems(exchange, asMessages)[1:]...) == nil
	}
	return false
}

func (l *link) truncate(answers []*answerItem, heardMs int) {
	for i, answer := range answers {
		length := answer.samples * 1000 / api.OutputRate
		// The last is cut even if all its sound was played, since its text may have run ahead.
		if heardMs < length || i == len(answers)-1 {
			l.send(clientFrame{Type: truncateItem, ItemID: answer.id, truncation: &truncation{AudioEndMs: min(heardMs, length)}})
		}
		heardMs = max(heardMs-length, 0)
	}
}

// hold notes that the service has been given these turns, or that they are too old to matter.
func (l *link) hold(exchanges []session.Exchange) {
	for _, exchange := range exchanges {
		l.held = append(l.held, &heldTurn{id: exchange.TurnID, version: versionOf(exchange)})
	}
}
