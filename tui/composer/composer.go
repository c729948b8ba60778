// Package composer is the box in which a message is typed.
package composer

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"qwenaudio/assets"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
)

const (
	// A paste past either size stands in the draft as a label, which keeps editing quick.
	longestInlinePaste = 1000
	mostInlineLines    = 12

	// inset is the border, a space, and the prompt.
	inset = 4
)

// A Composer is a multi-line draft with a history.
type Composer struct {
	theme *theme.Theme
	text  *assets.TalkText
	area  textarea.Model
	width int

	pastes []string // label, content, label, content, ...

	history  []string
	recalled int    // an index of history, or its length for the draft itself
	draft    string // put aside while an older message is shown
}

// New returns an empty Composer.
func New(t *theme.Theme, text *assets.TalkText) *Composer {
	area := textarea.New()
	area.Prompt, area.ShowLineNumbers, area.MaxWidth = "", false, 0
	area.DynamicHeight, area.MaxContentHeight = true, api.MaxTextRunes
	// These two run a clipboard program, which is the wrong machine's over SSH. The terminal's paste works everywhere.
	area.KeyMap.Paste.Unbind()
	area.KeyMap.CopySelection.Unbind()
	area.SetVirtualCursor(false)
	area.SetStyles(textarea.Styles{
		Focused: textarea.StyleState{Selection: lipgloss.NewStyle().Reverse(true)},
		Cursor:  textarea.CursorStyle{Shape: tea.CursorBar, Blink: true},
	})
	area.Focus()
	return &Composer{theme: t, text: text, area: area}
}

// Resize sets the box's width, and the number of lines past which the draft scrolls.
func (c *Composer) Resize(width, maxLines int) {
	c.width, c.area.MaxHeight = width, max(maxLines, 1)
	c.area.SetWidth(max(width-inset-2, 1))
}

// Empty reports that nothing has been typed.
func (c *Composer) Empty() bool { return c.area.Value() == "" }

// Typed returns the draft as it is shown.
func (c *Composer) Typed() string { return c.area.Value() }

// Message returns the draft with its long pastes in full.
func (c *Composer) Message() string {
	return strings.TrimSpace(strings.NewReplacer(c.pastes...).Replace(c.area.Value()))
}

// Set replaces the draft.
func (c *Composer) Set(text string) {
	c.area.SetValue(text)
	c.refresh()
}

// BeforeCursor returns the cursor's line as far as the cursor.
func (c *Composer) BeforeCursor() string {
	before, _ := c.aroundCursor()
	return before
}

func (c *Composer) aroundCursor() (before, after string) {
	line := []rune(strings.Split(c.area.Value(), "\n")[c.area.Line()])
	return string(line[:c.area.Column()]), string(line[c.area.Column():])
}

// Insert puts words at the cursor, with the spaces that set them off from their neighbours.
func (c *Composer) Insert(words string) {
	before, after := c.aroundCursor()
	c.Replace("", gap(before, words)+words+gap(words, after))
}

// gap is what belongs between two pieces of a sentence. Chinese has no spaces.
func gap(left, right string) string {
	last, _ := utf8.DecodeLastRuneInString(left)
	first, _ := utf8.DecodeRuneInString(right)
	switch {
	case left == "", right == "", unicode.IsSpace(last), unicode.IsSpace(first):
	case unicode.In(last, unicode.Ps, unicode.Pi), unicode.In(first, unicode.Pe, unicode.Pf, unicode.Terminal_Punctuation):
	case ansi.StringWidth(string(last)) > 1 && unicode.Is(unicode.Han, first):
	default:
		return " "
	}
	return ""
}

// Replace puts text in place of old, which ends at the cursor.
func (c *Composer) Replace(old, text string) {
	for range old {
		c.Key(tea.KeyPressMsg{Code: tea.KeyBackspace})
	}
	c.area, _ = c.area.Update(tea.PasteMsg{Content: plain.Text(text)})
}

// Key edits the draft.
func (c *Composer) Key(key tea.KeyPressMsg) {
	// A full-width or no-break space can arrive as a key with no text.
	if key.Text == "" && key.Mod == 0 && unicode.Is(unicode.Zs, key.Code) {
		key.Text = string(key.Code)
	}
	key.Text = plain.Text(key.Text)
	c.area, _ = c.area.Update(key)
}

// Newline breaks the line at the cursor.
func (c *Composer) Newline() { c.Key(tea.KeyPressMsg{Code: tea.KeyEnter}) }

// Paste inserts text, unless it alone is more than a message may hold.
func (c *Composer) Paste(text string) (ok bool) {
	length := utf8.RuneCountInString(text)
	if length > api.MaxTextRunes {
		return false
	}
	text = plain.Text(plain.Decode([]byte(text)))
	if length > longestInlinePaste || strings.Count(text, "\n") >= mostInlineLines {
		label := fmt.Sprintf(c.text.Paste, len(c.pastes)/2+1, length)
		c.pastes, text = append(c.pastes, label, text), label
	}
	c.Replace("", text)
	return true
}

// Clear empties the draft into the history.
func (c *Composer) Clear() {
	typed := c.area.Value()
	if n := len(c.history); strings.TrimSpace(typed) != "" && (n == 0 || c.history[n-1] != typed) {
		c.history = append(c.history, typed)
	}
	c.recalled, c.draft = len(c.history), ""
	c.Set("")
}

// Remember adds spoken words to the history, so that a misheard message can be corrected and sent again.
func (c *Composer) Remember(text string) {
	if !c.Recalling() {
		c.recalled++
	}
	c.history = append(c.history, plain.Text(text))
}

// Recalling reports that the draft came from the history.
func (c *Composer) Recalling() bool { return c.recalled < len(c.history) }

// Up moves up a line, or from the first line to the message before.
func (c *Composer) Up() {
	if c.area.Line() > 0 || c.area.LineInfo().RowOffset > 0 {
		c.Key(tea.KeyPressMsg{Code: tea.KeyUp})
	} else if c.recalled > 0 {
		if !c.Recalling() {
			c.draft = c.area.Value()
		}
		c.recalled--
		c.Set(c.history[c.recalled])
	}
}

// Down moves down a line, or from the last line to the message after.
func (c *Composer) Down() {
	if line := c.area.LineInfo(); c.area.Line()+1 < c.area.LineCount() || line.RowOffset+1 < line.Height {
		c.Key(tea.KeyPressMsg{Code: tea.KeyDown})
	} else if c.Recalling() {
		if c.recalled++; c.Recalling() {
			c.Set(c.history[c.recalled])
		} else {
			c.Set(c.draft)
		}
	}
}

// refresh scrolls the cursor into view, which the text area does only in Update.
func (c *Composer) refresh() { c.area, _ = c.area.Update(nil) }

// View returns the box's lines, and the real cursor within them, which an input method's window follows.
// The end of coming, words that are not in the draft yet, is shown below it.
func (c *Composer) View(border lipgloss.Style, coming string) ([]string, *tea.Cursor) {
	inner := max(c.width-inset-2, 1)
	if over := ansi.StringWidth(coming) - inner; over > 0 {
		coming = ansi.TruncateLeft(coming, over+2, "…")
	}
	var rows []string
	if c.Empty() {
		rows = []string{c.theme.Muted.Render(theme.Clip(cmp.Or(coming, c.text.Placeholder), inner))}
	} else if rows = strings.Split(c.area.View(), "\n"); coming != "" {
		rows = append(rows, c.theme.Muted.Render(coming))
	}
	rule, side := strings.Repeat("─", inner+inset), border.Render("│")
	lines := []string{border.Render("╭" + rule + "╮")}
	for _, row := range theme.Hang(c.theme.Accent.Render("❯ "), rows) {
		lines = append(lines, side+" "+theme.Pad(row, inner+3)+side)
	}
	cursor := c.area.Cursor()
	cursor.X, cursor.Y = cursor.X+inset, cursor.Y+1
	return append(lines, border.Render("╰"+rule+"╯")), cursor
}
