// Package spoken decides what of a streamed Markdown answer is read aloud, and in which phrases.
package spoken

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// A Script is the part of an answer that is still to be spoken. Code, tables,
// links and citation marks never enter it, however the stream is split, and
// what has entered it is never revised. A Markdown parser would not do: speech
// cannot take back its reading of half a line.
type Script struct {
	pending string
	line    string // the Markdown of the current line
	kind    lineKind
	read    int // how much of line has been turned into speech
	words   words

	fence      string // the marker of the open code block
	listIndent int    // of the last list item's text; 0 outside a list
	inTable    bool
	inProse    bool // the last line was text, which an indented line continues
}

type lineKind int

const (
	undecided lineKind = iota
	prose
	unspoken
)

// Write adds the next piece of the answer.
func (s *Script) Write(markdown string) {
	for {
		piece, rest, ended := strings.Cut(markdown, "\n")
		s.line += piece
		if !ended {
			s.advance(false)
			return
		}
		s.EndLine()
		markdown = rest
	}
}

// EndLine says that the last line is complete.
func (s *Script) EndLine() {
	s.advance(true)
	if s.words.begun {
		s.pending += "\n"
	}
	p, blank := blocks(), strings.TrimSpace(s.line) == ""
	switch marker := p.fence.FindStringSubmatch(s.line); {
	case marker != nil && s.fence == "":
		s.fence = marker[1]
	case marker != nil && strings.HasPrefix(marker[1], s.fence) && strings.TrimSpace(marker[2]) == "":
		s.fence = ""
	case s.fence != "":
	case s.bullet() > 0 && s.kind == prose:
		s.listIndent = s.bullet()
	case !blank && s.indent() == 0:
		s.listIndent = 0
	}
	s.inTable = !blank && (s.inTable || strings.Contains(s.line, "|") && p.rule.MatchString(s.line))
	s.inProse = s.kind == prose && !blank
	s.line, s.kind, s.read, s.words = "", undecided, 0, words{}
}

// Pending is what can be spoken now. It ends with a whole word, and each line with "\n".
func (s *Script) Pending() string { return s.pending }

// Take removes the first n bytes of Pending.
func (s *Script) Take(n int) { s.pending = s.pending[n:] }

// advance speaks as much of the line as more text could not change.
func (s *Script) advance(finished bool) {
	if s.kind == unspoken {
		return
	}
	end := len(s.line)
	if !finished {
		end = s.read + settled(s.line[s.read:])
	}
	if s.kind == undecided {
		s.kind = s.judge(s.line[:end], finished)
		if s.kind != prose {
			return
		}
		s.read = min(max(len(blocks().marker.FindString(s.line)), s.bullet()), end)
	}
	s.pending += s.words.say(s.line[s.read:end])
	s.read = end
}

// judge tells what kind of line begins with start.
func (s *Script) judge(start string, finished bool) lineKind {
	switch p := blocks(); {
	case s.fence != "" || s.inTable || p.fence.MatchString(start) || p.unspoken.MatchString(start):
		return unspoken
	case !s.inProse && s.indent() >= s.listIndent+4:
		return unspoken
	case finished && p.rule.MatchString(start):
		return unspoken
	case finished || strings.ContainsFunc(start[min(s.bullet(), len(start)):], unicode.IsLetter):
		return prose
	}
	return undecided
}

func (s *Script) indent() int {
	margin := s.line[:len(s.line)-len(strings.TrimLeft(s.line, " \t"))]
	return len(margin) + 3*strings.Count(margin, "\t")
}

// bullet is the length of the line's list marker. "42. That is the answer" has none.
func (s *Script) bullet() int {
	match := blocks().bullet.FindStringSubmatch(s.line)
	if match == nil || match[1] != "" && match[1] != "1" && s.listIndent == 0 {
		return 0
	}
	return len(match[0])
}

type blockPatterns struct{ fence, bullet, marker, unspoken, rule *regexp.Regexp }

var blocks = sync.OnceValue(func() blockPatterns {
	return blockPatterns{
		fence:    regexp.MustCompile("^[\\s>]*(?:(?:[-*+]|\\d+[.)])\\s+)?(`{3,}|~{3,})([^`]*)$"),
		bullet:   regexp.MustCompile(`^[\s>]*(?:[-*+]|(\d{1,3})[.)])\s+(?:\[[ xX]\]\s+)?`),
		marker:   regexp.MustCompile(`^[\s>]*(?:#{1,6}\s+)?`),
		unspoken: regexp.MustCompile(`^[\s>]*(?:\||\[[^\]]+\]:\s)`), // a table's row, a link's definition
		rule:     regexp.MustCompile(`^[-*_=:|\s]+$`),
	}
})
