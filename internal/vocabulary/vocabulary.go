// Package vocabulary gathers the names that a user is likely to say and a recogniser to get wrong.
package vocabulary

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Limit is the most names in a list. Each one more is a chance to hear it where it was not said.
const Limit = 300

// Shorter words are too like other words, and nobody says longer ones.
const shortest, longest = 3, 24

// Merge takes a name from each list in turn, so that no long list crowds out the best of another.
func Merge(lists ...[]string) (names []string) {
	seen := map[string]bool{}
	for rank := 0; slices.ContainsFunc(lists, func(list []string) bool { return rank < len(list) }); rank++ {
		for _, list := range lists {
			if rank >= len(list) || seen[strings.ToLower(list[rank])] {
				continue
			}
			seen[strings.ToLower(list[rank])] = true
			if names = append(names, list[rank]); len(names) == Limit {
				return names
			}
		}
	}
	return names
}

var (
	runs  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\p{Latin}\p{Cyrillic}\p{Greek}\d]+`) })
	humps = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\p{Ll})(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})`) })
)

// Words are those of the texts that could be said: no number or hash, and nothing in a script that does not part its words.
func Words(texts ...string) []string {
	return slices.DeleteFunc(runs().FindAllString(strings.Join(texts, " "), -1), func(word string) bool {
		length := utf8.RuneCountInString(word)
		return length < shortest || length > longest || strings.ContainsFunc(word, unicode.IsDigit)
	})
}

// Proper lists the words of prose that have a capital. Few of those that open a sentence are names,
// so they come last and in lower case, which lets a recogniser pass over the ones that it knows.
func Proper(prose string) []string {
	var inner, opening []string
	for sentence := range strings.FieldsFuncSeq(prose, func(r rune) bool { return strings.ContainsRune(".!?\n", r) }) {
		for _, word := range Words(sentence) {
			switch {
			case word == strings.ToLower(word):
			case strings.HasPrefix(strings.TrimLeftFunc(sentence, func(r rune) bool { return !unicode.IsLetter(r) }), word):
				opening = append(opening, strings.ToLower(word))
			default:
				inner = append(inner, word)
			}
		}
	}
	return Merge(append(inner, opening...))
}

// parts splits identifiers into their words. Kept whole, a "shoppingList" in the code would be written for "shopping list".
func parts(code ...string) []string {
	return Words(strings.ToLower(humps().ReplaceAllString(strings.Join(code, " "), "$1$3 $2$4")))
}
