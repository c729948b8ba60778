package whisper

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"qwenaudio/assets"
)

// familiarity is a word's bonus, by the longest run of words ending in it that the examples have: none, one, two or three.
// It is small, so that it settles only a close call between words that sound alike.
var familiarity = [...]float64{-1, -0.5, 0, 0.5}

// edge stands before the first word of a text, and after the last.
const edge = "|"

// runs are words that follow one another, with a space between.
type runs map[string]bool

// everyday is how people put requests and questions in English, going by the first stage's examples and the things that they name.
var everyday = sync.OnceValue(func() runs {
	known, digits := runs{}, regexp.MustCompile(`0+`)
	text := regexp.MustCompile(`(?m)^[#\[].*|^\{\w+\} `).ReplaceAllString(assets.Intents("en", "examples")+assets.Intents("en", "vocabulary"), "")
	for example := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '|' || r == '\n' }) {
		words := strings.Fields(edge + " " + digits.ReplaceAllString(string(spell([]byte(example))), "0") + " " + edge)
		for last := range words {
			for first := max(0, last-2); first <= last; first++ {
				known[strings.Join(words[first:last+1], " ")] = true
			}
		}
	}
	return known
})

// spell is fold, but keeps a word with an apostrophe whole and makes all digits one.
func spell(text []byte) []byte {
	spelled := fold(bytes.ReplaceAll(text, []byte("'"), nil))
	for i, b := range spelled {
		if '0' <= b && b <= '9' {
			spelled[i] = '0'
		}
	}
	return spelled
}

// A phrasing is how a text stands with the runs.
type phrasing struct {
	before [2]string // the last whole words
	begun  string
	bonus  float64
}

func newPhrasing() phrasing { return phrasing{before: [2]string{"", edge}} }

// extend follows a text on by one token. A word that it ends is not held against the text if it is a name.
func (r runs) extend(p phrasing, piece []byte, named bool) phrasing {
	for _, b := range spell(piece) {
		switch {
		case b == ' ':
			p = r.close(p, named)
		case b != '0' || !strings.HasSuffix(p.begun, "0"):
			p.begun += string([]byte{b})
		}
	}
	return p
}

// finish ends the text.
func (r runs) finish(p phrasing, named bool) phrasing {
	p = r.close(p, named)
	p.begun = edge
	return r.close(p, false)
}

func (r runs) close(p phrasing, named bool) phrasing {
	if r == nil || p.begun == "" {
		return p
	}
	length := 0
	for _, run := range []string{p.begun, p.before[1] + " " + p.begun, p.before[0] + " " + p.before[1] + " " + p.begun} {
		if r[run] {
			length++
		}
	}
	if !named {
		p.bonus += familiarity[length]
	}
	return phrasing{before: [2]string{p.before[1], p.begun}, bonus: p.bonus}
}
