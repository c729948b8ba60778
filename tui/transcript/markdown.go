package transcript

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"

	"charm.land/glamour/v2"
	style "charm.land/glamour/v2/ansi"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
)

// Glamour runs between keystrokes, so past these sizes text is shown as it was written.
const (
	largestDocument = 16 << 10
	largestTail     = 4 << 10 // drawn again for every delta
	lineCost        = 32      // what a line costs Glamour, in bytes of prose
	deepestNesting  = 12
)

// Markdown renders outside text. It reads the theme's palette, so a command passes it a copy of the theme.
func Markdown(t *theme.Theme, source string, width int) []string {
	look := markdown{width: max(width, 8), palette: t.Palette}
	return look.render(plain.Text(source), largestDocument)
}

// markdown renders for one width and palette.
type markdown struct {
	width    int
	palette  theme.Palette
	renderer *glamour.TermRenderer // made on first use
}

func (m *markdown) render(source string, limit int) []string {
	if cost(source) <= limit && !nestsTooDeep(source) {
		if rendered, err := m.glamour(source); err == nil {
			return trimBlank(strings.Split(rendered, "\n"))
		}
	}
	return trimBlank(theme.Wrap(lipgloss.NewStyle(), source, m.width))
}

func cost(source string) int { return len(source) + lineCost*strings.Count(source, "\n") }

func (m *markdown) glamour(source string) (rendered string, err error) {
	if m.renderer == nil {
		m.renderer, err = glamour.NewTermRenderer(
			glamour.WithStyles(markdownStyle(m.palette)), glamour.WithWordWrap(m.width),
			glamour.WithPreservedNewLines(), glamour.WithChromaFormatter("terminal16m"))
		if err != nil {
			return "", err
		}
	}
	rendered, err = m.renderer.Render(disarmTags(disarmEntities(strings.ReplaceAll(source, "\t", "    "))))
	return strings.NewReplacer(inertAmpersand, "&", inertBracket, "<").Replace(rendered), err
}

// These are letters that no living language uses, one cell wide.
const inertAmpersand, inertBracket = "\ua778", "\ua777"

// disarmTags keeps Glamour from dropping the end of "List<String>" as if it were HTML.
func disarmTags(source string) string {
	var disarmed strings.Builder
	fenced := false
	for line := range strings.Lines(source) {
		if fenced = fenced != isFence(line); !fenced {
			line = brackets().Replace(line)
		}
		disarmed.WriteString(line)
	}
	return disarmed.String()
}

var brackets = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("<http://", "<http://", "<https://", "<https://", "<br>", " ", "<", inertBracket)
})

func isFence(line string) bool {
	text := strings.TrimSpace(line)
	return strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")
}

var ampersand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`&(#[0-9]+;|#[xX][0-9a-fA-F]+;|[a-zA-Z])?`)
})

// disarmEntities hides from Glamour each ampersand that it could decode into a
// control character, as in "&#27;", or in "&*#27;*" once the emphasis is gone.
func disarmEntities(source string) string {
	return ampersand().ReplaceAllStringFunc(source, func(match string) string {
		if decoded := html.UnescapeString(match); match != "&" && plain.Line(decoded) == decoded {
			return match
		}
		return inertAmpersand + match[1:]
	})
}

// nestsTooDeep spots quotes and lists within one another, each level of which Glamour wraps anew.
func nestsTooDeep(source string) bool {
	for line := range strings.Lines(source) {
		margin := line[:len(line)-len(strings.TrimLeft(line, ">-+*.0123456789 "))]
		depth := strings.Count(margin, ">")
		for _, marker := range []string{"- ", "+ ", "* ", ". "} {
			depth += strings.Count(margin, marker)
		}
		if depth > deepestNesting {
			return true
		}
	}
	return false
}

func trimBlank(lines []string) []string {
	written := func(line string) bool { return strings.TrimSpace(ansi.Strip(line)) != "" }
	for len(lines) > 0 && !written(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	return lines[max(slices.IndexFunc(lines, written), 0):]
}

// settledLength returns how much of a growing document later text cannot change:
// all before the last paragraph that starts outside a code block or a list.
func settledLength(source string) int {
	var settled, offset int
	var fenced, afterBlank bool
	for line := range strings.Lines(source) {
		text := strings.TrimSpace(line)
		if afterBlank && !fenced && text != "" && !strings.ContainsAny(line[:1], " \t-+*0123456789") {
			settled = offset
		}
		fenced = fenced != isFence(line)
		afterBlank = text == ""
		offset += len(line)
	}
	return settled
}

func markdownStyle(p theme.Palette) style.StyleConfig {
	yes := new(true)
	return style.StyleConfig{
		BlockQuote: style.StyleBlock{
			StylePrimitive: style.StylePrimitive{Color: &p.Muted}, Indent: new(uint(1)), IndentToken: new("│ "),
		},
		List:           style.StyleList{LevelIndent: 2},
		Heading:        style.StyleBlock{StylePrimitive: style.StylePrimitive{BlockSuffix: "\n", Color: &p.Accent, Bold: yes}},
		Strikethrough:  style.StylePrimitive{CrossedOut: yes},
		Emph:           style.StylePrimitive{Italic: yes},
		Strong:         style.StylePrimitive{Bold: yes},
		HorizontalRule: style.StylePrimitive{Color: &p.Faint, Format: "\n────────\n"},
		Item:           style.StylePrimitive{BlockPrefix: "• "},
		Enumeration:    style.StylePrimitive{BlockPrefix: ". "},
		Task:           style.StyleTask{Ticked: "[✓] ", Unticked: "[ ] "},
		Link:           style.StylePrimitive{Color: &p.Muted, Underline: yes},
		LinkText:       style.StylePrimitive{Color: &p.User},
		Image:          style.StylePrimitive{Color: &p.Muted, Underline: yes},
		Code:           style.StyleBlock{StylePrimitive: style.StylePrimitive{Color: &p.Live}},
		CodeBlock:      style.StyleCodeBlock{StyleBlock: style.StyleBlock{Margin: new(uint(2))}, Theme: p.Syntax},
	}
}
