package whisper

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
)

// maxGuesses is how many are followed at once.
const maxGuesses = 4

// Scores are natural logarithms of chances.
const (
	// margin is how far a guess may fall behind the best.
	margin = 4
	// A name is not tried with a token less likely than this.
	farFetched = -8
	negligible = -12
	// closeCall is how much less likely than the likeliest a token may be, and yet be tried for its phrasing.
	closeCall = 6
)

// A search follows the likeliest token, and beside it a few guesses that spell a name or may
// come to a familiar phrase, as only the tokens after the first show what was said.
type search struct {
	*decoding
	names     spellings
	familiar  *usage // nil for none
	limit     int    // of tokens
	loopLimit int    // of tokens that only repeat earlier ones
}

// A guess is one way that the text may go.
type guess struct {
	tokens                   []int
	lastStep                 int
	logChance, lastLogChance float64 // of all the tokens, and of the last
	match                    match
	phrasing                 phrasing
	greedy                   bool // each token was the likeliest
	ended                    bool
	// doubtful says that it loops, is unlikely throughout, or ends where a word was almost as likely.
	doubtful bool
}

func (g guess) score() float64 { return g.logChance + g.match.bonus() + g.phrasing.bonus() }

// run takes the scores of the first token.
func (s search) run(ctx context.Context, scores []float32) (guess, error) {
	open := []guess{{lastStep: len(s.steps) - 1, phrasing: newPhrasing(), greedy: true}}
	var done []guess
	for {
		var next []guess
		for i, g := range open {
			next = append(next, s.continuations(g, scores[i*s.Tokens:][:s.words.End+1])...)
		}
		open = nil
		var steps []step
		for _, g := range s.shortlist(next) {
			switch repeated := looping(g.tokens); {
			case g.score() <= s.choose(done).score():
			case g.ended:
				done = append(done, g)
			case len(g.tokens) >= s.limit || repeated >= s.loopLimit:
				g.tokens, g.doubtful = g.tokens[:len(g.tokens)-repeated], true
				done = append(done, g)
			default:
				steps = append(steps, step{g.tokens[len(g.tokens)-1], g.lastStep})
				g.lastStep = len(s.steps) + len(open)
				open = append(open, g)
			}
		}
		if open == nil {
			return s.choose(done), nil
		}
		var err error
		if scores, err = s.advance(ctx, steps, len(steps)); err != nil {
			return guess{}, err
		}
	}
}

// choose has no answer until the greedy guess is done.
func (s search) choose(done []guess) guess {
	at := slices.IndexFunc(done, func(g guess) bool { return g.greedy })
	if at < 0 {
		return guess{logChance: math.Inf(-1)}
	}
	greedy, best := done[at], done[at]
	for _, g := range done {
		if g.score() > best.score() && mayReplace(s.words.text(g.tokens), s.words.text(greedy.tokens), g.match.earned > greedy.match.earned) {
			best = g
		}
	}
	return best
}

// shortlist is the greedy guess, while it goes on, and the best of its rivals.
func (s search) shortlist(guesses []guess) (kept []guess) {
	if at := slices.IndexFunc(guesses, func(g guess) bool { return g.greedy }); at >= 0 {
		kept = append(kept, guesses[at])
	}
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(b.score(), a.score()) })
	for _, g := range guesses {
		// One that differs only in case or punctuation from a likelier one would waste a place.
		repeats := func(other guess) bool {
			return other.ended == g.ended && other.logChance >= g.logChance && slices.Equal(s.wordsOf(other), s.wordsOf(g))
		}
		if len(kept) < maxGuesses && g.score() >= guesses[0].score()-margin && (g.match.named() || s.familiar != nil) && !slices.ContainsFunc(kept, repeats) {
			kept = append(kept, g)
		}
	}
	return kept
}

func (s search) wordsOf(g guess) []string {
	return strings.Fields(string(fold([]byte(s.words.text(g.tokens)))))
}

// continuations are g with its likeliest token, and with each other that goes on with a name or is a close call.
func (s search) continuations(g guess, scores []float32) (next []guess) {
	likely, total := likelyTokens(scores)
	// Whisper can stop at the last word of a first sentence. Once past its closing mark, it goes on to the second.
	if likely[0] == s.words.End && math.Exp(float64(scores[s.words.End])-total) < unsureEnd && len(likely) > 1 && len(g.tokens) > 0 {
		mark := slices.MaxFunc(likely[1:], func(a, b int) int { return cmp.Compare(scores[a], scores[b]) })
		if !hasWord(string(s.words.Pieces[mark])) && hasWord(string(s.words.Pieces[g.tokens[len(g.tokens)-1]])) {
			likely = []int{mark}
		}
	}
	for rank, token := range likely {
		n, logChance := g, float64(scores[token])-total
		n.greedy = g.greedy && rank == 0
		switch n.logChance += logChance; {
		case rank > 0 && (token == s.words.End || logChance < farFetched):
		case token == s.words.End:
			n.ended, n.match = true, s.names.finish(g.match)
			n.phrasing = s.familiar.finish(g.phrasing, n.match.earned > g.match.earned)
			n.doubtful = s.oddsOfAWord(scores, likely) > unsureOdds || n.logChance+n.match.bonus() < lowestLogChance*float64(len(g.tokens)+1)
			next = append(next, n)
		default:
			n.match = s.names.extend(g.match, s.words.Pieces[token])
			named := n.match.earned > g.match.earned
			if rank == 0 || named || n.match.spelling() || s.familiar != nil && scores[token] > scores[likely[0]]-closeCall {
				n.phrasing = s.familiar.extend(g.phrasing, s.words.Pieces[token], named)
				n.tokens, n.lastLogChance = append(slices.Clip(g.tokens), token), logChance
				next = append(next, n)
			}
		}
	}
	return next
}

// likelyTokens are all but the negligible, the likeliest first. A score less total is the logarithm of a chance.
func likelyTokens(scores []float32) (likely []int, total float64) {
	best := 0
	for token, score := range scores {
		if score > scores[best] {
			best = token
		}
	}
	likely, sum := []int{best}, 1.0
	for token, score := range scores {
		if lead := score - scores[best]; lead > negligible && token != best {
			likely, sum = append(likely, token), sum+math.Exp(float64(lead))
		}
	}
	return likely, float64(scores[best]) + math.Log(sum)
}

// oddsOfAWord compares the tokens that would go on with a word against the one that ends the text.
func (m *Model) oddsOfAWord(scores []float32, tokens []int) (odds float64) {
	for _, token := range tokens {
		if token != m.words.End && hasWord(string(m.words.Pieces[token])) {
			odds += math.Exp(float64(scores[token] - scores[m.words.End]))
		}
	}
	return odds
}
