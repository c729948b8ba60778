package lang

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A verb is one place in a format, such as %[2]q.
type verb struct {
	arg    int // from 1
	letter byte
}

// parse splits a format into its verbs and the literals around them, of which there is one more.
func parse(format string) (literals []string, verbs []verb) {
	literal, arg := "", 0
	for {
		before, rest, found := strings.Cut(format, "%")
		literal += before
		format = strings.TrimLeft(rest, "+-#.*[]0123456789")
		if !found || format == "" {
			return append(literals, literal), verbs
		}
		switch {
		case format[0] == '%':
			literal += "%"
		case !strings.Contains("dfgqstvwxX", format[:1]): // as in a sentence about URLs, which is no format
			literal += "%" + rest[:len(rest)-len(format)+1]
		default:
			arg++
			if _, index, reordered := strings.Cut(rest[:len(rest)-len(format)], "["); reordered {
				arg, _ = strconv.Atoi(strings.TrimSuffix(index, "]"))
			}
			literals, literal, verbs = append(literals, literal), "", append(verbs, verb{arg, format[0]})
		}
		format = format[1:]
	}
}

// A pattern tells whether an English format made a line.
type pattern struct {
	english  string
	literals []string
	verbs    []verb
	weight   int // the length of the literals
	compiled func() *regexp.Regexp
}

func newPattern(english string) *pattern {
	p := &pattern{english: english}
	p.literals, p.verbs = parse(english)
	p.weight, p.compiled = len(strings.Join(p.literals, "")), sync.OnceValue(p.compile)
	return p
}

// telling reports whether the format can be told from outside text, as "%s in %s" cannot.
func (p *pattern) telling() bool {
	return p.weight >= 9 || slices.ContainsFunc(p.verbs, func(v verb) bool { return v.letter == 'd' || v.letter == 'q' })
}

func (p *pattern) compile() *regexp.Regexp {
	expression := regexp.QuoteMeta(p.literals[0])
	for i, v := range p.verbs {
		shape := `.*?`
		switch before, opens := p.literals[i], expression == ""; {
		case v.letter == 'd':
			shape = ` *-?\d+`
		case v.letter == 'q':
			shape = `"(?:[^"\\]|\\.)*"`
		case opens && !p.telling():
			shape = `[A-Z][A-Z0-9_]{3,}` // such sentences are about a setting
		case v.letter == 's' && (opens || strings.HasSuffix(before, " ") && !strings.HasSuffix(before, ": ")):
			shape = `(?:[^:;]|[:;]\S)*?` // a name within a clause: what lies past a colon is another error's
		}
		expression += "(" + shape + ")" + regexp.QuoteMeta(p.literals[i+1])
	}
	return regexp.MustCompile("^" + expression + "$")
}

// match gives the arguments as they were printed, or nil. Only the few patterns whose words are all there get compiled.
func (p *pattern) match(line string) map[int]string {
	if !strings.HasPrefix(line, p.literals[0]) || slices.ContainsFunc(p.literals, func(literal string) bool { return !strings.Contains(line, literal) }) {
		return nil
	}
	found := p.compiled().FindStringSubmatch(line)
	if found == nil {
		return nil
	}
	args := map[int]string{}
	for i, v := range p.verbs {
		args[v.arg] = found[i+1]
	}
	return args
}
