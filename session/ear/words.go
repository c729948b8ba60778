package ear

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A word is a run of letters, or one Chinese character.
var word = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\p{Han}|[^\p{Han}\PL]+(?:['’][a-zA-Z]+)?|\d+`)
})

func words(text string) []string { return word().FindAllString(strings.ToLower(text), -1) }

// nods are what a listener says to mean "go on", and how recognisers spell a hum or a cough.
var nods = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:m*h*m+|h+m+|[ua]+h*|u+m+|e+r+m*|h[ua]+h?|aha|ahem|o+h*|ugh|cough(?:s|ing)?|y[ea]+[hy]?|yep|yup|yes|ok|okay|` +
		`(?:all? ?)?right|sure|i see|got it|wow|cool|nice|[嗯恩哼唔哦噢啊呃咳对好是的]) )*$`)
})

// Nod reports words that ask for nothing, or the lack of any.
func Nod(heard string) bool {
	return nods().MatchString(strings.Join(append(words(heard), ""), " "))
}

// Echoes reports words that are almost all one run of the answer, and so are likely our own voice.
func Echoes(heard, answer string) bool {
	said, ours := words(heard), words(answer)
	if len(said) > 0 && slices.Contains([]string{"stop", "wait", "no", "停", "等", "不"}, said[0]) && len(said) <= 2 {
		return false
	}
	longest := 0
	for i := range said {
		for j := range ours {
			run := 0
			for i+run < len(said) && j+run < len(ours) && said[i+run] == ours[j+run] {
				run++
			}
			longest = max(longest, run)
		}
	}
	return longest > 0 && 5*longest >= 4*len(said)
}

// Whole is heard without its last word, which the end of a clip may have cut in two.
func Whole(heard string) string {
	found := word().FindAllStringIndex(heard, -1)
	if len(found) == 0 {
		return ""
	}
	return heard[:found[len(found)-1][0]]
}

// AfterWake reports whether heard opens with one of the phrases, perhaps after an "oh" or a "hey", and returns what follows.
func AfterWake(phrases []string, heard string) (rest string, woke bool) {
	found := word().FindAllStringIndex(heard, -1)
	starts := min(len(found), 1)
	if len(found) > 1 && (Nod(heard[:found[0][1]]) || sound(heard[:found[0][1]]) == sound("hey")) {
		starts++
	}
	for _, phrase := range phrases {
		want := sound(phrase)
		for first := range starts {
			for _, last := range found[first:min(first+len(want), len(found))] {
				if sound(heard[found[first][0]:last[1]]) == want {
					return strings.TrimLeftFunc(heard[last[1]:], func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",.!?，。！？、", r) }), true
				}
			}
		}
	}
	return heard, false
}

var alike = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("qu", "kw", "qn", "kwan", "ph", "f", "q", "k", "c", "k", "g", "k", "z", "s", "e", "a", "i", "a", "o", "a", "u", "a", "y", "a",
		"您", "你", "前", "千", "钱", "千", "签", "千", "迁", "千", "問", "问", "文", "问", "闻", "问", "温", "问")
})

// sound is the same for the ways that a recogniser may spell a name: "Qwen", "Gwen" and "Quinn". A first "h" is often too faint to hear.
func sound(text string) string {
	return string(slices.Compact([]rune(alike().Replace(strings.TrimPrefix(strings.Join(words(text), ""), "h")))))
}
