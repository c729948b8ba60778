package whisper

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"qwenaudio/assets"
)

// A word is known by its number.
type word uint16

const (
	absent   word = iota // fills a run of fewer than three
	edge                 // stands before the first word of a text, and after the last
	stranger             // is in no example
)

// A run is up to three words that follow one another.
type run [3]word

// A tally counts a run, and the runs that go on from it by a word.
type tally struct{ seen, continued, ways float32 }

// A usage is how people put requests and questions in English, going by the first
// stage's examples and the things that they name: a trigram model, smoothed as by Witten and Bell.
type usage struct {
	words map[string]word
	runs  map[run]tally
	usual []float64 // each word's chance in English at large
}

const (
	// damping keeps an example that is repeated with other fillings from counting in full.
	damping = 0.6
	// novelty is the weight, for each word seen after a run, of the chance that another follows.
	novelty = 1.5
	// Tokens are numbered from the commonest, after the 256 bytes. So by Zipf's law a word's number gives its chance.
	commonest, firstWord = 0.2, 245
	rareWord             = 1e-6 // one with no token of its own
	anyNumber, anyEnd    = 0.01, 0.1
)

func newUsage(v vocabulary) *usage {
	u := &usage{words: map[string]word{}, runs: map[run]tally{}}
	counts := map[run]float64{}
	count := func(text []word) {
		for end := range text {
			for start := max(0, end-2); start <= end; start++ {
				var r run
				copy(r[2-end+start:], text[start:end+1])
				counts[r]++
			}
		}
	}
	for _, text := range assets.Examples("en") {
		count(slices.Concat([]word{edge}, u.number(text), []word{edge}))
	}
	for line := range strings.Lines(assets.Intents("en", "vocabulary")) {
		for thing := range strings.SplitSeq(line, " | ") {
			if line[0] != '#' {
				count(u.number(thing))
			}
		}
	}
	for r, n := range counts {
		whole, weight := u.runs[r], float32(math.Pow(n, damping))
		whole.seen = weight
		u.runs[r] = whole
		before := u.runs[run{absent, r[0], r[1]}]
		u.runs[run{absent, r[0], r[1]}] = tally{before.seen, before.continued + weight, before.ways + 1}
	}
	u.rank(v)
	return u
}

// number gives the words of a text, and numbers the new ones.
func (u *usage) number(text string) (numbered []word) {
	for spelled := range strings.FieldsSeq(oneDigit(string(spell([]byte(text))))) {
		if u.words[spelled] == absent {
			u.words[spelled] = stranger + 1 + word(len(u.words))
		}
		numbered = append(numbered, u.words[spelled])
	}
	return numbered
}

func (u *usage) rank(v vocabulary) {
	u.usual = slices.Repeat([]float64{rareWord}, int(stranger)+1+len(u.words))
	for token, piece := range v.Pieces {
		if spelled, whole := bytes.CutPrefix(piece, []byte(" ")); whole && token > firstWord {
			w := u.words[strings.ToLower(string(spelled))]
			u.usual[w] = max(u.usual[w], commonest/float64(token-firstWord))
		}
	}
	for spelled, w := range u.words {
		// "5th" has no token, yet is no rare word.
		if strings.Contains(spelled, "0") {
			u.usual[w] = anyNumber
		}
	}
	u.usual[edge] = anyEnd
}

// lift is the logarithm of how much likelier r's last word is here than in English at large.
func (u *usage) lift(r run) float64 {
	ratio := 1.0
	for _, last := range []run{{absent, absent, r[2]}, {absent, r[1], r[2]}, r} {
		if before := u.runs[run{absent, last[0], last[1]}]; before.ways > 0 {
			unseen := novelty * float64(before.ways)
			ratio = (float64(u.runs[last].seen)/u.usual[r[2]] + unseen*ratio) / (float64(before.continued) + unseen)
		}
	}
	return math.Log(ratio)
}

// spell is fold, but keeps a word with an apostrophe whole and makes all digits 0.
func spell(text []byte) []byte {
	spelled := fold(bytes.ReplaceAll(text, []byte("'"), nil))
	for i, b := range spelled {
		if '0' <= b && b <= '9' {
			spelled[i] = '0'
		}
	}
	return spelled
}

// oneDigit makes all numbers alike, once they are spelled.
func oneDigit(spelled string) string {
	for strings.Contains(spelled, "00") {
		spelled = strings.ReplaceAll(spelled, "00", "0")
	}
	return spelled
}
