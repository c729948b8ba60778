package turnend

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"qwenaudio/assets"
)

const (
	unpunctuated Odds = -3 // the recogniser heard no end
	openEnded    Odds = -3
	brief        Odds = -2
	standsAlone  Odds = 2

	briefWords = 3
)

// phrases are lists with commas between. Of those that a text ends with, the longest decides.
type phrases struct {
	Unfinished string // no thought ends so
	Open       string // few do
	Closed     string // exceptions to both
	Alone      string // whole turns, though brief
}

// A lexicon's keys are words with one space between.
type lexicon struct{ endings, turns map[string]Odds }

var known = sync.OnceValue(func() lexicon {
	l := lexicon{map[string]Odds{}, map[string]Odds{}}
	add := func(to map[string]Odds, list string, odds Odds) {
		for phrase := range strings.SplitSeq(list, ",") {
			to[strings.Join(split(phrase), " ")] = odds
		}
	}
	for _, language := range []string{"en", "zh"} {
		p := assets.Words[phrases]("turnend", language)
		add(l.endings, p.Unfinished, Unfinished)
		add(l.endings, p.Open, openEnded)
		add(l.endings, p.Closed, 0)
		add(l.turns, p.Alone, standsAlone)
	}
	return l
})

var wordPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]|(?:[^\PL\p{Han}]|[\pN\pM'])+`)
})

// split takes each Chinese character for a word.
func split(text string) []string {
	return wordPattern().FindAllString(strings.ToLower(strings.ReplaceAll(text, "’", "'")), -1)
}

func weighWords(text, language string) (odds Odds) {
	text = strings.TrimRight(text, ` "”'’)）」`)
	last, _ := utf8.DecodeLastRuneInString(text)
	words := split(text)
	if words == nil || strings.HasSuffix(text, "..") || strings.ContainsRune(",，、;；:：…-–—", last) {
		return Unfinished
	}
	if !strings.ContainsRune(".?!。？！؟।", last) {
		odds = unpunctuated
	}
	if !slices.Contains([]string{"", "en", "zh"}, language) { // "an" ends many a German sentence
		return odds
	}
	if whole, found := known().turns[strings.Join(words, " ")]; found {
		return whole
	}
	if len(words) <= briefWords {
		odds += brief
	}
	return max(odds+known().ending(words), Unfinished)
}

func (l lexicon) ending(words []string) Odds {
	const longestPhrase = 4
	for from := max(len(words)-longestPhrase, 0); from < len(words); from++ {
		if odds, found := l.endings[strings.Join(words[from:], " ")]; found {
			return odds
		}
	}
	return 0
}
