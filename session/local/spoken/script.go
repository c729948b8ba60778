// Package spoken decides what of a streamed Markdown answer is read aloud, and in which phrases.
package spoken

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// A Script is the part of an answer that is still to be spoken. Code, tables,
// links and citation marks never enter it, however the stream is split. A
// Markdown parser would not do: speech cannot take back its reading of half a line.
type Script struct {
	whole   string // from finished lines; each ends in "\n"
	line    string // the Markdown of the unfinished line
	taken   int    // how much of that line's speech is gone
	fence   string // the marker of the open code block
	inList  bool
	inProse bool // the last line was text, which an indented line continues
}

// Write adds the next piece of the answer.
func (s *Script) Write(markdown string) {
	for {
		piece, rest, ended := strings.Cut(markdown, "\n")
		s.line += piece
		if !ended {
			return
		}
		s.EndLine()
		markdown = rest
	}
}

// EndLine says that the last line is complete.
func (s *Script) EndLine() {
	if speech := s.speech(true); s.taken < len(speech) {
		s.whole += speech[s.taken:] + "\n"
	}
	marker := patterns().fence.FindStringSubmatch(s.line)
	switch {
	case marker != nil && s.fence == "":
		s.fence = marker[1]
	case marker != nil && strings.HasPrefix(marker[1], s.fence) && strings.TrimSpace(marker[2]) == "":
		s.fence = ""
	case patterns().bullet.MatchString(s.line):
		s.inList = true
	case s.line != "" && !unicode.IsSpace(rune(s.line[0])):
		s.inList = false
	}
	s.inProse = marker == nil && strings.TrimSpace(s.line) != "" && !s.indentedCode()
	s.line, s.taken = "", 0
}

// Pending is what can be spoken now. It ends with a whole word.
func (s *Script) Pending() string {
	speech := s.speech(false)
	return s.whole + speech[min(s.taken, len(speech)):]
}

// Take removes the first n bytes of Pending.
func (s *Script) Take(n int) {
	fromWhole := min(n, len(s.whole))
	s.whole, s.taken = s.whole[fromWhole:], s.taken+n-fromWhole
}

func (s *Script) indentedCode() bool {
	return !s.inList && !s.inProse && (strings.HasPrefix(s.line, "    ") || strings.HasPrefix(s.line, "\t"))
}

// speech is the current line as it is spoken. Of an unfinished line it leaves
// out the end, for as long as more text could change how that reads.
func (s *Script) speech(finished bool) string {
	p := patterns()
	if s.fence != "" || s.indentedCode() || p.fence.MatchString(s.line) || p.unspokenLine.MatchString(s.line) {
		return ""
	}
	text := p.code.ReplaceAllStringFunc(p.marker.ReplaceAllString(s.line, ""), spokenCode)
	if strings.Contains(text, " | ") {
		return "" // a table row without outer bars
	}
	if !finished {
		text = p.unsettled.ReplaceAllString(text, "")
	}
	text = p.link.ReplaceAllString(p.unspoken.ReplaceAllString(text, ""), "$1")
	text = p.address.ReplaceAllString(text, "")
	text = p.emphasis.ReplaceAllString(text, "$1$2")
	text = strings.Join(strings.Fields(strings.Map(pronounceable, text)), " ")
	return p.strandedMark.ReplaceAllString(text, "$1")
}

// spokenCode keeps a plain word, without which its sentence would make no sense.
func spokenCode(span string) string {
	word := strings.Trim(span, "` ")
	if strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		return ""
	}
	return word
}

func pronounceable(r rune) rune {
	switch {
	case r == '_' || r == '`' || r == '[' || r == ']' || r == '\\' || unicode.IsSpace(r):
		return ' '
	case r == '°' || r == '℃':
		return r
	case unicode.In(r, unicode.So, unicode.C, unicode.Variation_Selector) || r >= 0x1F3FB && r <= 0x1F3FF: // emoji
		return -1
	}
	return r
}

type patternSet struct {
	fence, bullet, marker, unspokenLine, code, unsettled, unspoken, link, address, emphasis, strandedMark *regexp.Regexp
}

var patterns = sync.OnceValue(func() patternSet {
	const (
		bullet = `(?:[-*+]|\d{1,3}[.)])\s+`
		target = `\((?:[^()]|\([^()]*\))*\)`
		cjk    = `\p{Han}\p{Hiragana}\p{Katakana}，。！？；：、（）`
	)
	return patternSet{
		fence:        regexp.MustCompile(`^[\s>]*(?:` + bullet + ")?(`{3,}|~{3,})([^`]*)$"),
		bullet:       regexp.MustCompile(`^\s*` + bullet),
		marker:       regexp.MustCompile(`^[\s>]*(?:#{1,6}\s+|` + bullet + `(?:\[[ xX]\]\s+)?)?`),
		unspokenLine: regexp.MustCompile(`^[\s>]*(?:\||[-*_=:|\s]+$|\[[^\]]+\]:\s)`), // tables, rules, link definitions
		code:         regexp.MustCompile("```.+?```|``.+?``|`[^`]+`"),
		// An open code span, link or tag, or else the last word.
		unsettled: regexp.MustCompile("(?:[^\\s" + cjk + "]*(?:`.{0,400}|\\[[^\\]]{0,200}(?:\\](?:\\((?:[^()]|\\([^()]*\\)?)*\\)?)?[^\\s" + cjk + "]*)?|【[^】]{0,20}|<[a-zA-Z/][^>]{0,200})?)$"),
		// Images, citation marks, tags and links in angle brackets.
		unspoken:     regexp.MustCompile(`!\[[^\]]*\]` + target + `|\s?\[\^?\d+(?:[,–-]\s?\d+)*\](?:` + target + `)?|\[\^\w+\]|【\d+[^】]*】|</?[a-zA-Z][^<>]*>`),
		link:         regexp.MustCompile(`\[([^\]]*)\]` + target),
		address:      regexp.MustCompile(`(?i)\(?(?:\b[a-z]+://|\bwww\.|\b[\w.-]+\.[a-z]{2,}/)[^\s` + cjk + `]*[^\s.,;:!?` + cjk + `]`),
		emphasis:     regexp.MustCompile(`(?:\*+|~~)([^\s*])|([^\s*])(?:\*+|~~)`),
		strandedMark: regexp.MustCompile(` ([.,;:!?](?: |$))`),
	}
})
