package recall

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const maxQueryTerms = 32

// Words of a question that say nothing of its subject. They are indexed, so a query of nothing else still works.
const (
	englishFillers = " a about again ago all am an and any anything are as at be been but by can could d did discuss discussed do does " +
		"earlier for from had has have he her him his how i if in into is it its last ll m me mention mentioned my of on or our please " +
		"re recall remember remind s said say she should so t talk talked tell that the their them then there these they this those " +
		"to today told us ve was we week were what when where which who why will with would yesterday you your "
	chineseFillers = "我们 你们 他们 什么 怎么 哪个 哪里 哪些 这个 那个 关于 上周 上次 昨天 今天 之前 记得 一下 说过 聊过 提到"
	// Particles are also parts of words, such as 目的, so they are never cut out.
	chineseParticles = "的了吗呢吧啊是在和与我你他她它这那有叫说聊过都就也"
)

// unspaced reports the scripts that are written without spaces, or whose words take endings.
func unspaced(r rune) bool {
	return r >= 0x1100 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) || r == 'ー'
}

type class int

const (
	separator class = iota
	letter
	digit
	character
)

func classOf(r rune) class {
	switch {
	case unspaced(r):
		return character
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return letter
	case unicode.IsNumber(r):
		return digit
	}
	return separator
}

// runs yields each stretch of one class in text, in lower case and without full-width forms.
func runs(text string, yield func(run string, of class)) {
	text = strings.ToLower(norm.NFKC.String(text)) + " "
	start, current := 0, separator
	for at, r := range text {
		if next := classOf(r); next != current {
			if current != separator {
				yield(text[start:at], current)
			}
			start, current = at, next
		}
	}
}

// wordsOf takes each Chinese character for a word.
func wordsOf(text string) (words []string) {
	runs(text, func(run string, of class) {
		if of == character {
			words = append(words, strings.Split(run, "")...)
		} else {
			words = append(words, run)
		}
	})
	return words
}

// indexTerms is text as FTS5 is given it, which stems the English. Chinese
// becomes each character and each pair of neighbours, which needs no dictionary.
func indexTerms(text string) string {
	var terms []string
	runs(text, func(run string, of class) {
		if of != character {
			terms = append(terms, run)
			return
		}
		characters := strings.Split(run, "")
		terms = append(append(terms, characters...), pairs(characters)...)
	})
	return strings.Join(terms, " ")
}

func pairs(characters []string) (all []string) {
	for i := 1; i < len(characters); i++ {
		all = append(all, characters[i-1]+characters[i])
	}
	return all
}

// queryTerms are the distinct terms of a query, quoted so that none is an operator.
func queryTerms(query string, withFillers bool) (terms []string) {
	add := func(term string) {
		if term = `"` + term + `"`; len(terms) < maxQueryTerms && !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	if !withFillers {
		for filler := range strings.FieldsSeq(chineseFillers) {
			query = strings.ReplaceAll(query, filler, " ")
		}
	}
	runs(query, func(run string, of class) {
		if of == character {
			chineseTerms(strings.Split(run, ""), withFillers, add)
		} else if withFillers || !strings.Contains(englishFillers, " "+run+" ") {
			add(run)
		}
	})
	return terms
}

// chineseTerms are the pairs, and a character only where it stands alone: else 旅行 would find 银行.
func chineseTerms(characters []string, withFillers bool, add func(string)) {
	telling := func(i int) bool {
		return i >= 0 && i < len(characters) && (withFillers || !strings.Contains(chineseParticles, characters[i]))
	}
	for i, pair := range pairs(characters) {
		if telling(i) || telling(i+1) {
			add(pair)
		}
	}
	for i, single := range characters {
		if telling(i) && !telling(i-1) && !telling(i+1) && len(characters) != 2 {
			add(single)
		}
	}
}
