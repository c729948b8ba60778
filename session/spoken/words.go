package spoken

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// words turns one line's inline Markdown into speech, a settled piece at a time.
type words struct {
	begun     bool
	owesSpace bool // held back, in case punctuation follows something unspoken
}

func (w *words) say(markdown string) string {
	p := inlines()
	text := p.code.ReplaceAllStringFunc(markdown, spokenCode)
	text = p.link.ReplaceAllString(p.unspoken.ReplaceAllString(text, ""), "$1")
	text = p.product.ReplaceAllString(p.address.ReplaceAllString(text, ""), "$1$3×$2$4")
	var speech strings.Builder
	for at, r := range text {
		switch {
		case unicode.IsSpace(r) || strings.ContainsRune("_`[]\\|", r):
			w.owesSpace = w.begun
		case pronounceable(r) && !strings.HasPrefix(text[at:], "~~") && !strings.HasSuffix(text[:at+1], "~~"):
			if w.owesSpace && !p.closingMark.MatchString(text[at:]) {
				speech.WriteByte(' ')
			}
			speech.WriteRune(r)
			w.begun, w.owesSpace = true, false
		}
	}
	return speech.String()
}

// settled is how much of markdown no more text could change: all but an open
// code span, link or tag, or else the last word.
func settled(markdown string) int {
	p := inlines()
	fill := func(whole string) string { return strings.Repeat("x", len(whole)) }
	masked := p.unspoken.ReplaceAllStringFunc(p.code.ReplaceAllStringFunc(markdown, fill), func(whole string) string {
		if whole[0] == '<' {
			return fill(whole)
		}
		return whole
	})
	return p.unsettled.FindStringIndex(masked)[0]
}

// spokenCode keeps a plain word or a number, without which its sentence would make no sense.
func spokenCode(span string) string {
	if word := strings.Trim(span, "` "); inlines().plainCode.MatchString(word) {
		return word
	}
	return ""
}

func pronounceable(r rune) bool {
	emoji := unicode.In(r, unicode.So, unicode.Variation_Selector) || r >= 0x1F3FB && r <= 0x1F3FF
	return r == '°' || r == '℃' || r != '*' && !emoji && !unicode.Is(unicode.C, r)
}

type inlinePatterns struct {
	code, plainCode, unsettled, unspoken, link, address, product, closingMark *regexp.Regexp
}

var inlines = sync.OnceValue(func() inlinePatterns {
	const (
		target = `\((?:[^()]|\([^()]*\))*\)`
		cjk    = `\p{Han}\p{Hiragana}\p{Katakana}，。！？；：、（）`
		word   = `[^\s` + cjk + `]*`
		// Only real tags: "i<n" and "List<String>" are text.
		tag = `</?(?:a|b|i|u|p|br|em|strong|sub|sup|code|pre|kbd|div|span|img|ul|ol|li|details|summary)`

		openCode = "`.{0,400}"
		openLink = `\[[^\]]{0,200}(?:\](?:\((?:[^()]|\([^()]*\)?)*\)?)?` + word + `)?`
		openTag  = tag + `\s(?:[\w-]+="[^"]*"\s*)*(?:[\w-]*(?:=(?:"[^"]{0,200})?)?|/)`
	)
	return inlinePatterns{
		code:      regexp.MustCompile("```.+?```|``.+?``|`[^`]+`"),
		plainCode: regexp.MustCompile(`^(?:[\pL\d]+|-?[\d.,]+%?)$`),
		unsettled: regexp.MustCompile(word + `(?:` + openCode + `|` + openLink + `|【[^】]{0,20}|` + openTag + `)?$`),
		// Images, citation marks and tags. "[0, 4]" is a range, and is spoken.
		unspoken:    regexp.MustCompile(`!\[[^\]]*\]` + target + `|\[(?:\^\w+|[1-9]\d?)\](?:` + target + `)?|【\d+[^】]*】|` + tag + `(?:\s+[\w-]+="[^"]*")*\s*/?>`),
		link:        regexp.MustCompile(`\[([^\]]*)\]` + target),
		address:     regexp.MustCompile(`(?i)[(<]?(?:\b[a-z]+://|\bwww\.|\b[\w.-]+\.(?:com|org|net|io|dev|cn|edu|gov|ai|co|app|me|uk|de)/)` + word + `[^\s.,;:!?` + cjk + `]`),
		product:     regexp.MustCompile(`(\d)\*(\d)|(^|\s)\*(\s)`),
		closingMark: regexp.MustCompile(`^[.,;:!?](?:\s|$)`),
	}
})
