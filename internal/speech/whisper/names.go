package whisper

import (
	"bytes"
	"slices"
	"strings"
)

// A guess is rewarded for each letter of a name after the first, and loses that again if it leaves the name unfinished.
const (
	letterBonus  = 1
	largestBonus = 6
)

// spellings are names in the form that fold gives, sorted, each between spaces. Going by
// letters and not tokens, they fit whichever way Whisper cuts a name up.
type spellings []string

// spellings leaves out a word in lower case that has a token of its own. Whisper knows it well, and would write "hear" for "here".
func (m *Model) spellings(names []string) (s spellings) {
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[" "+name] = true
	}
	for _, piece := range m.words.Pieces {
		if wanted[string(piece)] && bytes.Equal(piece, bytes.ToLower(piece)) {
			delete(wanted, string(piece))
		}
	}
	for name := range wanted {
		if words := bytes.Fields(fold([]byte(name))); len(words) > 0 {
			s = append(s, " "+string(bytes.Join(words, []byte(" ")))+" ")
		}
	}
	slices.Sort(s)
	return s
}

// fold lowers the case of ASCII, and makes its signs spaces. It goes by bytes, as a token may hold part of a character.
func fold(text []byte) []byte {
	folded := slices.Clone(text)
	for i, b := range text {
		switch {
		case 'A' <= b && b <= 'Z':
			folded[i] += 'a' - 'A'
		case b < 0x80 && (b < 'a' || b > 'z') && (b < '0' || b > '9'):
			folded[i] = ' '
		}
	}
	return folded
}

// A match is how a text stands with the names.
type match struct {
	begun  string  // the end of the text, if some name starts with it
	earned float64 // by whole names
}

func (m match) bonus() float64 {
	return m.earned + min(letterBonus*float64(max(len(m.begun)-len(" a"), 0)), largestBonus)
}

func (m match) spelling() bool { return len(m.begun) > len(" ") }

func (m match) named() bool { return m.spelling() || m.earned > 0 }

// extend follows a text on by one token.
func (s spellings) extend(m match, piece []byte) match {
	for _, b := range fold(piece) {
		if b == ' ' && strings.HasSuffix(m.begun, " ") || b != ' ' && m.begun == "" {
			continue
		}
		longer := m.begun + string([]byte{b})
		switch at, whole := slices.BinarySearch(s, longer); {
		case whole:
			m = match{" ", m.bonus()}
		case at < len(s) && strings.HasPrefix(s[at], longer):
			m.begun = longer
		case b == ' ':
			m.begun = " "
		default:
			m.begun = ""
		}
	}
	return m
}

// finish ends the text.
func (s spellings) finish(m match) match { return match{earned: s.extend(m, []byte(" ")).earned} }
