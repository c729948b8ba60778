package spoken

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// LettersPerSecond is about how fast a voice speaks, in units of Length.
const LettersPerSecond = 14

const (
	// A shorter piece of a clause sounds clipped, and is over before the next is ready.
	shortestPiece = 14
	// shortestOpening is two or three words, which cover the wait for a quick writer's next phrase.
	shortestOpening = 10
	// Longest bounds a phrase, since the time to speak one grows faster than its length.
	Longest = 220
)

// Length measures text by how long it takes to say, in English letters.
func Length(text string) (length int) {
	for _, r := range text {
		length += runeLength(r)
	}
	return length
}

func runeLength(r rune) int {
	switch {
	case unicode.IsDigit(r) || unspaced(r):
		return 4
	case unicode.IsLetter(r):
		return 1
	}
	return 0
}

func unspaced(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) }

// A strength says how natural a pause is at some place.
type strength int

const (
	awkward strength = iota // after "the", or inside a Chinese clause
	afterWord
	afterClause
	afterSentence
)

type pause struct {
	at       int // byte offset
	length   int // of the text before it
	strength strength
}

// Opening is the length in bytes of the first phrase, or 0 to wait for more
// text. It is as short as still sounds natural, because all of it must be
// written and synthesised before the first sound.
func Opening(text string, quickWriter bool) int {
	least := shortestPiece
	if quickWriter {
		least = shortestOpening
	}
	for _, p := range pauses(text, Longest) {
		if p.strength >= afterClause || p.strength == afterWord && p.length >= least || p.length >= 4*shortestPiece {
			return p.at
		}
	}
	return 0
}

// Next is the length in bytes of the next phrase, or 0 to wait for more text.
// It is a whole sentence if that is within room, a Length. Otherwise, or in a
// hurry, it ends at the best pause that there is.
func Next(text string, room int, hurry bool) int {
	room = min(max(room, 2*shortestPiece), Longest)
	var best pause
	for _, p := range pauses(text, Longest) {
		switch {
		// A sentence's last word or two would sound odd alone.
		case p.strength == afterSentence && p.length <= room+shortestPiece:
			return p.at
		case p.length > room+shortestPiece && best.at == 0:
			return p.at
		case p.length > room+shortestPiece:
			return best.at
		case p.length <= room && p.length >= shortestPiece/2 && p.strength >= best.strength:
			best = p
		}
	}
	if hurry || Length(text) > Longest {
		return best.at
	}
	return 0
}

// pauses lists the places where text could be cut, up to the first well past limit.
func pauses(text string, limit int) (found []pause) {
	length, wordStart := 0, 0
	for at, r := range text {
		length += runeLength(r)
		end := at + utf8.RuneLen(r)
		next, _ := utf8.DecodeRuneInString(text[end:])
		if unicode.IsSpace(r) {
			wordStart = end
		}
		kind, ok := pauseAfter(text[wordStart:end], r, next, end == len(text))
		if !ok || length == 0 {
			continue
		}
		if found = append(found, pause{end, length, kind}); length > limit+shortestPiece {
			break
		}
	}
	return found
}

// pauseAfter judges the place between r, which ends word, and next.
func pauseAfter(word string, r, next rune, last bool) (strength, bool) {
	switch {
	case r == '\n' || strings.ContainsRune("。！？；", r):
		return afterSentence, true
	case strings.ContainsRune("，、：", r):
		return afterClause, true
	case unspaced(r):
		return awkward, unspaced(next)
	case unicode.IsSpace(r) || !last && next != ' ':
		return awkward, false
	}
	word = strings.ToLower(strings.Trim(word, `"'“”‘’()`))
	switch mark, _ := utf8.DecodeLastRuneInString(word); {
	case slices.Contains(leaningWords, word) || mark == '.' && abbreviation(word):
		return awkward, true
	case strings.ContainsRune(".!?…", mark):
		return afterSentence, true
	case strings.ContainsRune(",;:—", mark):
		return afterClause, true
	}
	return afterWord, true
}

// leaningWords are said in one breath with the word that follows.
var leaningWords = []string{
	"a", "an", "the", "of", "to", "in", "on", "at", "by", "for", "from", "with", "as", "and", "or", "but", "that", "than",
	"i", "i'm", "my", "your", "our", "their", "its", "his", "very", "most",
	"mr.", "mrs.", "ms.", "dr.", "st.", "vs.", "prof.", "mt.",
}

// abbreviation reports initials, as in "J." and "U.S.".
func abbreviation(word string) bool {
	for part := range strings.SplitSeq(strings.TrimSuffix(word, "."), ".") {
		if len(part) != 1 || !unicode.IsLetter(rune(part[0])) {
			return false
		}
	}
	return true
}
