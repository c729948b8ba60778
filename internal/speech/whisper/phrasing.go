package whisper

import "cmp"

// Whisper already knows English at large, so a word gains only by its lift, and only a part of that.
const (
	liftWeight = 0.35
	// usualLift is about what any word of a request has. Without taking it off, more words would always win.
	usualLift = 1.5
	// Texts that are this unlike a request are all alike, so that Whisper alone judges other speech.
	lowestBonus = -1
)

// A phrasing is how a text stands with a usage.
type phrasing struct {
	before  [2]word // the last whole ones
	begun   string
	earned  float64 // by whole words
	pending float64 // by the begun one, if it is whole
}

func (p phrasing) bonus() float64 { return max(p.earned+p.pending, lowestBonus) }

func newPhrasing() phrasing { return phrasing{before: [2]word{stranger, edge}} }

// extend follows a text on by one token. A word that it ends is not held against the text if it is a name. u may be nil.
func (u *usage) extend(p phrasing, piece []byte, named bool) phrasing {
	if u == nil {
		return p
	}
	for _, b := range spell(piece) {
		if b == ' ' {
			p = u.close(p, named)
		} else {
			p.begun += string([]byte{b})
		}
	}
	p.pending = u.close(p, named).earned - p.earned
	return p
}

// finish ends the text.
func (u *usage) finish(p phrasing, named bool) phrasing {
	if u == nil {
		return p
	}
	return u.add(u.close(p, named), edge, false)
}

func (u *usage) close(p phrasing, named bool) phrasing {
	if p.begun == "" {
		return p
	}
	return u.add(p, cmp.Or(u.words[oneDigit(p.begun)], stranger), named)
}

func (u *usage) add(p phrasing, w word, named bool) phrasing {
	gain := liftWeight * (u.lift(run{p.before[0], p.before[1], w}) - usualLift)
	if named {
		gain = max(gain, 0)
	}
	return phrasing{before: [2]word{p.before[1], w}, earned: p.earned + gain}
}
