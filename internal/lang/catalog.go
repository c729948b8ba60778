package lang

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// These bound the work of matching. No line of ours comes near them.
const (
	longestLine  = 2000
	deepestCause = 10
)

// A catalog maps English formats to translated ones; an empty translation keeps the English. A translation may
// reorder the arguments, as in %[2]s, and has %v for each that is a text of ours in turn. The others are copied.
type catalog struct {
	formats map[string]string
	// patterns are the formats that have verbs, those with the most words first.
	patterns func() []*pattern
}

func newCatalog(formats map[string]string) *catalog {
	maps.DeleteFunc(formats, func(_, translation string) bool { return translation == "" })
	return &catalog{formats, sync.OnceValue(func() (patterns []*pattern) {
		for english := range formats {
			if strings.Contains(english, "%") {
				patterns = append(patterns, newPattern(english))
			}
		}
		slices.SortFunc(patterns, func(a, b *pattern) int { return cmp.Or(b.weight-a.weight, strings.Compare(a.english, b.english)) })
		return patterns
	})}
}

func (c *catalog) lookUp(format string) string { return cmp.Or(c.formats[format], format) }

// translate finds the format that made the line. Failing that, it takes the line for two that were joined.
func (c *catalog) translate(line string, depth int) string {
	if translated, ok := c.formats[line]; ok {
		return translated
	}
	if len(line) > longestLine || depth > deepestCause || !strings.Contains(line, " ") {
		return line
	}
	for _, p := range c.patterns() {
		if args := p.match(line); args != nil && c.settle(p, args) {
			return c.fill(c.formats[p.english], args, depth)
		}
	}
	return cmp.Or(c.translateParts(line, depth), line)
}

// translateParts parts the line at its first colon, semicolon or full stop. It gives nothing if neither side is ours.
func (c *catalog) translateParts(line string, depth int) string {
	joint := strings.Index(strings.Replace(strings.Replace(line, "; ", ": ", 1), ". ", ": ", 1), ": ")
	if joint < 0 {
		return ""
	}
	clause := func(text string) string {
		if !strings.Contains(text, " ") { // more often a name than a word of ours
			return text
		}
		return c.translate(text, depth+1)
	}
	head, tail := clause(line[:joint]), clause(line[joint+2:])
	if head == line[:joint] && tail == line[joint+2:] {
		return ""
	}
	return head + map[byte]string{':': "：", ';': "；", '.': "。"}[line[joint]] + tail
}

// settle reports whether a match is to be believed. A format with hardly any words of its own must end in a text
// of ours. If only a space parts that from the argument before, the arguments are mended to part where it begins.
func (c *catalog) settle(p *pattern, args map[int]string) bool {
	last := len(p.verbs)
	if last < 2 || p.literals[last-1] != " " || p.verbs[last-1].letter != 'w' {
		return p.telling() || p.literals[0] == "" || c.knows(args[last])
	}
	both := args[last-1] + " " + args[last]
	for at := range both {
		if both[at] == ' ' && c.knows(both[at+1:]) {
			args[last-1], args[last] = both[:at], both[at+1:]
			return true
		}
	}
	return p.telling()
}

// knows reports whether the text is ours from its first word on.
func (c *catalog) knows(text string) bool {
	return c.formats[text] != "" || slices.ContainsFunc(c.patterns(), func(p *pattern) bool {
		return p.literals[0] != "" && p.telling() && p.match(text) != nil
	})
}

func (c *catalog) fill(translation string, args map[int]string, depth int) string {
	literals, verbs := parse(translation)
	line := literals[0]
	for i, v := range verbs {
		if v.letter == 'v' {
			line = join(join(line, c.translate(args[v.arg], depth+1)), literals[i+1])
		} else {
			line += args[v.arg] + literals[i+1]
		}
	}
	return line
}

// join drops the space that a translation leaves for a Latin word, where Chinese came instead.
func join(left, right string) string {
	before, after := strings.TrimSuffix(left, " "), strings.TrimPrefix(right, " ")
	if before != "" && after != "" && before[len(before)-1] >= utf8.RuneSelf && after[0] >= utf8.RuneSelf {
		return before + after
	}
	return left + right
}
