package whisper

import (
	"cmp"
	"context"
	"math"
	"slices"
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
)

// A search follows the likeliest token, and beside it a few guesses that spell a name, as only the
// tokens after the first show whether it was said. A beam of other guesses made no fewer errors.
type search struct {
	*decoding
	names     spellings
	limit     int // of tokens
	loopLimit int // of tokens that only repeat earlier ones
}

// A guess is one way that the text may go.
type guess struct {
	tokens                   []int
	lastStep                 int
	logChance, lastLogChance float64 // of all the tokens, and of the last
	match                    match
	ended                    bool
	// doubtful says that it loops, is unlikely throughout, or ends where a word was almost as likely.
	doubtful bool
}

func (g guess) score() float64 { return g.logChance + g.match.bonus() }

// run takes the scores of the first token.
func (s search) run(ctx context.Context, scores []float32) (guess, error) {
	open, best := []guess{{lastStep: len(s.steps) - 1}}, guess{logChance: math.Inf(-1)}
	for {
		var next []guess
		for i, g := range open {
			next = append(next, s.continuations(g, scores[i*s.Tokens:][:s.words.End+1])...)
		}
		open = nil
		var steps []step
		for _, g := range shortlist(next) {
			switch repeated := looping(g.tokens); {
			case g.score() <= best.score():
			case g.ended:
				best = g
			case len(g.tokens) >= s.limit || repeated >= s.loopLimit:
				g.tokens, g.doubtful = g.tokens[:len(g.tokens)-repeated], true
				best = g
			default:
				steps = append(steps, step{g.tokens[len(g.tokens)-1], g.lastStep})
				g.lastStep = len(s.steps) + len(open)
				open = append(open, g)
			}
		}
		if open == nil {
			return best, nil
		}
		var err error
		if scores, err = s.advance(ctx, steps, len(steps)); err != nil {
			return guess{}, err
		}
	}
}

// shortlist always has the likeliest guess, or names that come to nothing could crowd it out.
func shortlist(guesses []guess) []guess {
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(b.logChance, a.logChance) })
	likeliest, rivals := guesses[0], slices.DeleteFunc(guesses[1:], func(g guess) bool { return !g.match.named() })
	slices.SortStableFunc(rivals, func(a, b guess) int { return cmp.Compare(b.score(), a.score()) })
	kept := []guess{likeliest}
	for _, g := range rivals[:min(len(rivals), maxGuesses-1)] {
		if g.score() >= max(likeliest.score(), rivals[0].score())-margin {
			kept = append(kept, g)
		}
	}
	return kept
}

// continuations are g with its likeliest token, and with each other that goes on with a name.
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
		switch n.logChance += logChance; {
		case rank > 0 && (token == s.words.End || logChance < farFetched):
		case token == s.words.End:
			n.ended, n.match = true, s.names.finish(g.match)
			n.doubtful = s.oddsOfAWord(scores, likely) > unsureOdds || n.score() < lowestLogChance*float64(len(g.tokens)+1)
			next = append(next, n)
		default:
			n.match = s.names.extend(g.match, s.words.Pieces[token])
			if rank == 0 || n.match.spelling() || n.match.earned > g.match.earned {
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
