package intent

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// Each line chosen delays the answer, so a question about the world needs a closer one than a question about the user.
	leastRelevance, leastImpersonal = 0.2, 0.5
	// behindBest is how much less like the question than the likest line another may be.
	behindBest = 0.15
	// keywordWeight lets a name or number count, which an embedding blurs.
	keywordWeight = 0.3
)

// Relevant returns the lines of facts that bear most on question, in their own order, within room characters.
func (m *Model) Relevant(ctx context.Context, facts, question string, room int) (string, error) {
	lines := memoryLines(facts)
	ranked, err := m.nearest(ctx, bare(tidy(question)), lines)
	if err != nil || len(ranked) == 0 {
		return "", err
	}
	least := max(leastRelevance, ranked[0].likeness-behindBest)
	if holds("impersonal", tidy(question)) {
		least = max(least, leastImpersonal)
	}
	asked := keywords(question)
	for i, near := range ranked {
		if line := strings.ToLower(lines[near.index]); slices.ContainsFunc(asked, func(word string) bool { return len(word) > 2 && strings.Contains(line, word) }) {
			ranked[i].likeness += keywordWeight
		}
	}
	sortByLikeness(ranked)
	var chosen []int
	for _, near := range ranked {
		if size := utf8.RuneCountInString(lines[near.index]); near.likeness >= least && size <= room {
			chosen, room = append(chosen, near.index), room-size
		}
	}
	slices.Sort(chosen)
	var relevant []string
	for _, at := range chosen {
		relevant = append(relevant, lines[at])
	}
	return strings.Join(relevant, "\n"), nil
}

// Study embeds what a turn will be compared with, while the user is still speaking.
func (r Router) Study(ctx context.Context, facts string) {
	if model := r.Model(ctx); model != nil {
		_, _ = model.nearest(ctx, "ready", append(descriptions(r.external()), memoryLines(facts)...)) // the turn will report what is wrong
	}
}
