package memory

import (
	"slices"
	"strings"
	"unicode"
)

// The words that a model adds when it turns "I …" into an entry, and those that any sentence has.
const (
	fillerWords = " a an the i my me we our you your they their them he his she her it its user users assistant s is am are was be been has have had do does " +
		"to of in on at as for with and or by that this from now should must always please prefer prefers wants call calls called name named address addressed "
	fillerCharacters = "我你他她们的了是在有和与也都就很请把被这那个一只用户助手称呼叫名为以后要"
	stemLength       = 5
)

// terms are what a text is about: the stems of its words, and its Chinese characters.
type terms map[string]bool

func termsOf(texts ...string) terms {
	found := terms{}
	text := strings.ToLower(strings.Join(texts, " "))
	for _, r := range text {
		if unicode.Is(unicode.Han, r) && !strings.ContainsRune(fillerCharacters, r) {
			found[string(r)] = true
		}
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !spacedLetter(r) }) {
		if !strings.Contains(fillerWords, " "+word+" ") {
			found[stem(word)] = true
		}
	}
	return found
}

// stem is rough: it only has to make "lives" meet "living", and "allergic" meet "allergy".
func stem(word string) string {
	if strings.ContainsFunc(word, unicode.IsDigit) {
		return word
	}
	for _, ending := range []string{"ing", "ed", "s", "e"} {
		if short, ok := strings.CutSuffix(word, ending); ok && len(short) >= 3 {
			word = short
		}
	}
	letters := []rune(word)
	return string(slices.Compact(letters[:min(len(letters), stemLength)]))
}

// within is the share of t that other has too.
func (t terms) within(other terms) float64 {
	if len(t) == 0 {
		return 0
	}
	return 1 - float64(len(t.less(other)))/float64(len(t))
}

func (t terms) less(other terms) terms {
	rest := terms{}
	for term := range t {
		if !other[term] {
			rest[term] = true
		}
	}
	return rest
}
