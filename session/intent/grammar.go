package intent

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"qwenaudio/assets"
)

// A grammar is the patterns of assets/intents. Both languages apply at once, since people mix them.
type grammar struct {
	sections map[string][]pattern
	actions  []kind // in the order in which they are tried
}

type pattern struct {
	mark        byte // '=', '*', '+', '~' or '!'
	source      string
	anywhere    func() *regexp.Regexp
	atStart     func() *regexp.Regexp
	replacement string
	chinese     bool
}

// naming patterns name an action outright, if they stand at the head of a request.
func (p pattern) naming() bool { return p.mark == '=' || p.mark == '*' }

var rules = sync.OnceValue(func() *grammar {
	g := &grammar{sections: map[string][]pattern{}}
	for _, language := range []string{"en", "zh"} {
		for _, file := range []string{"actions", "frames", "speech", "times"} {
			for _, name := range g.read(assets.Intents(language, file), language == "zh") {
				if file == "actions" && !slices.Contains(g.actions, kind(name)) {
					g.actions = append(g.actions, kind(name))
				}
			}
		}
	}
	return g
})

// read adds a file, and returns the names of its sections.
func (g *grammar) read(file string, chinese bool) (names []string) {
	var parts []string
	for line := range strings.SplitSeq(file, "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		head, source, _ := strings.Cut(line, " ")
		source = strings.NewReplacer(parts...).Replace(source)
		switch line[0] {
		case '[':
			names = append(names, strings.Trim(line, "[]"))
		case '{':
			parts = append(parts, head, source)
		default:
			source, replacement, _ := strings.Cut(source, " =>")
			name := names[len(names)-1]
			loose := source
			if (line[0] == '=' || line[0] == '*') && !chinese {
				loose = `\b(?:` + source + ")"
			}
			g.sections[name] = append(g.sections[name], pattern{
				mark: line[0], source: source, anywhere: compiled(loose), atStart: compiled("^(?:" + source + ")"),
				replacement: strings.TrimPrefix(replacement, " "), chinese: chinese,
			})
		}
	}
	return names
}

func compiled(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + source) })
}

// Prepare compiles the patterns, so that the first request need not wait for that.
func Prepare() {
	preparing.Do(compileAll)
}

var preparing sync.Once

func compileAll() {
	for _, section := range rules().sections {
		for _, p := range section {
			if p.anywhere(); p.naming() {
				p.atStart()
			}
		}
	}
}

// patterns are those of a section that could match text.
func patterns[S ~string](section S, text string) []pattern {
	all := rules().sections[string(section)]
	if first := slices.IndexFunc(all, func(p pattern) bool { return p.chinese }); first >= 0 && !isChinese(text) {
		return all[:first]
	}
	return all
}

// A match is what a pattern found.
type match struct {
	groups     map[string]string // those that are not empty
	whole      string            // the words that matched
	start, end int               // of the group "cut", or else of the whole
	ambiguous  bool              // its words are often meant otherwise
}

func (m *match) get(group string) string {
	if m == nil {
		return ""
	}
	return m.groups[group]
}

func (m *match) has(group string) bool { return m.get(group) != "" }

// words are those from start to end.
func (m *match) words() string {
	if m == nil {
		return ""
	}
	return cmp.Or(m.get("cut"), m.whole)
}

// fits reports a match whose items are things, and not the rest of a sentence: "write what's next on my list".
func (m *match) fits() bool {
	return m != nil && (!m.has("items") || !holds("clause", m.get("items")) || holds("plain adding", m.whole))
}

func matchOf(expression *regexp.Regexp, text string) *match {
	at := expression.FindStringSubmatchIndex(text)
	if at == nil {
		return nil
	}
	m := &match{groups: map[string]string{}, whole: text[at[0]:at[1]], start: at[0], end: at[1]}
	for i, name := range expression.SubexpNames() {
		if from, to := at[2*i], at[2*i+1]; name != "" && to > from && !m.has(name) {
			if m.groups[name] = strings.TrimSpace(text[from:to]); name == "cut" {
				m.start, m.end = from, to
			}
		}
	}
	return m
}

// first is the match of the section's first pattern with this mark that has one, or nil.
func first[S ~string](section S, mark byte, text string) *match {
	for _, p := range patterns(section, text) {
		if p.mark == mark {
			if m := matchOf(p.anywhere(), text); m.fits() {
				return m
			}
		}
	}
	return nil
}

func find(section, text string) *match { return first(section, '~', text) }

func holds(section, text string) bool { return find(section, text) != nil && !rulesOut(section, text) }

func rulesOut[S ~string](section S, text string) bool { return first(section, '!', text) != nil }

// leftmost is the section's match that starts first, and of those the longest.
func leftmost(section, text string) (best *match) {
	for _, p := range patterns(section, text) {
		m := matchOf(p.anywhere(), text)
		if m != nil && (best == nil || m.start < best.start || m.start == best.start && m.end > best.end) {
			best = m
		}
	}
	return best
}

// rewrite puts each pattern's replacement, which may be nothing, in the place of what it matches.
func rewrite(section, text string) string {
	for _, p := range patterns(section, text) {
		text = p.anywhere().ReplaceAllString(text, p.replacement)
	}
	return text
}

// named finds the action that text begins by naming outright.
func named(text string) (kind, *match) {
	heads := slices.Compact([]string{text, rewrite("wish", text)})
	for _, action := range rules().actions {
		for _, p := range patterns(action, text) {
			for i := 0; i < len(heads) && p.naming(); i++ {
				if m := matchOf(p.atStart(), heads[i]); m.fits() && !rulesOut(action, text) {
					m.ambiguous = p.mark == '*'
					return action, m
				}
			}
		}
	}
	return "", nil
}
