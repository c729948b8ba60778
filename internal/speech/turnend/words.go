package turnend

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"qwenaudio/assets"
)

const (
	unpunctuated Odds = -4 // the recogniser heard no end
	openEnded    Odds = -3
	brief        Odds = -2
	standsAlone  Odds = 1.5

	briefWords = 3

	// Whisper closes most texts, but is surer of the mark if the sentence really ended.
	evenClosing, usualClosing = 2.5, 0.9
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

func (p Pause) words() Odds {
	text := strings.TrimRight(p.Text, ` "”'’)）」`)
	last, _ := utf8.DecodeLastRuneInString(text)
	words := split(text)
	if words == nil || strings.HasSuffix(text, "..") || strings.ContainsRune(",，、;；:：…-–—", last) {
		return Unfinished
	}
	odds := unpunctuated
	if strings.ContainsRune(".?!。？！؟।", last) {
		odds = logit(cmp.Or(p.Closing, usualClosing)) - evenClosing
	}
	if !slices.Contains([]string{"", "en", "zh"}, p.Language) { // "an" ends many a German sentence
		return odds
	}
	if whole, found := known().turns[strings.Join(words, " ")]; found {
		return whole
	}
	if len(words) <= briefWords {
		odds += brief
	}
	if ending := known().ending(words); ending > Unfinished {
		return odds + ending
	}
	return Unfinished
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
