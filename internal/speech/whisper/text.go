package whisper

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

const (
	// Nobody speaks more tokens than this, even in a script that takes several for a letter.
	tokensPerSecond = 25
	spareTokens     = 16

	// How many tokens in a row may echo the ones before. People repeat themselves
	// too, so a suspect is only heard again with the full window.
	suspectLoop = 8
	certainLoop = 96

	// Transcripts that were cut short had odds above 0.55, and whole ones below 0.3.
	unsureOdds = 0.4
	// An end with no closing mark is not taken at less than this chance.
	unsureEnd = 0.5
	// For each token. Text that was made up from a noise had -1.8.
	lowestLogChance = -1.4
)

// looping is how many tokens at the end only repeat the ones before them.
func looping(tokens []int) (length int) {
	for period := 1; period <= len(tokens)/2; period++ {
		run := 0
		for i := len(tokens) - 1; i >= period && tokens[i] == tokens[i-period]; i-- {
			run++
		}
		if run >= period {
			length = max(length, run)
		}
	}
	return length
}

// mostLettersLost allows for a shorter spelling of the same sounds.
const mostLettersLost = 2

var negation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b(?:no|not|never|cannot)\b|n['’]t\b`) })

// mayReplace lets a rival spell the greedy text otherwise, but not make words of a noise or lose a "not".
// Every token costs some chance, so one that skips words would often win: only one that spells a name may be shorter.
func mayReplace(rival, greedy string, named bool) bool {
	rival, greedy = spokenWords(rival), spokenWords(greedy)
	letters := func(text string) int { return len(bytes.ReplaceAll(fold([]byte(text)), []byte(" "), nil)) }
	negations := func(text string) int { return len(negation().FindAllString(text, -1)) }
	return rival != "" && greedy != "" && negations(rival) >= negations(greedy) && (named || letters(rival) >= letters(greedy)-mostLettersLost)
}

// soundTag matches how subtitles note a sound: [BLANK_AUDIO], (music), *cough*, ♪, and a change of speaker.
var soundTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\[[^\]]*(\]|$)|[(（][^)）]*([)）]|$)|【[^】]*】|\*\pL[^*]*\*|[♪♫]|>>|^\s*- `)
})

func hasWord(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) })
}

// spokenWords drops the sound tags from a transcript, and all of one that has no word.
func spokenWords(text string) string {
	text = soundTag().ReplaceAllString(text, " ")
	if !hasWord(text) {
		return ""
	}
	return strings.Join(strings.Fields(text), " ")
}
