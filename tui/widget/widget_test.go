package widget

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"qwenaudio/tui/theme"
)

func TestADiffIsColouredByWhatEachLineIs(t *testing.T) {
	colours := theme.New()
	want := []string{
		"- a bullet before it", colours.Muted.Render("--- a/q.sql"), colours.Muted.Render("+++ b/q.sql"), colours.User.Render("@@ -1,2 +1,2 @@"),
		colours.Danger.Render("--- a comment"), colours.Good.Render("+++ i"), " the same",
	}
	for i, line := range Diff(colours, ansi.Strip(strings.Join(want, "\n")), 40) {
		if line != want[i] {
			t.Errorf("got %q, want %q", line, want[i])
		}
	}
}

func TestVerbatimKeepsEveryCharacterWithinTheWidth(t *testing.T) {
	const text = "rm   -rf  长长的路径/长长的路径/  and     more"
	for width := 2; width < 50; width++ {
		lines := Verbatim(theme.New().Strong, text, width)
		if got := ansi.Strip(strings.Join(lines, "")); got != text {
			t.Fatalf("at width %d it reads %q", width, got)
		}
		for _, line := range lines {
			if ansi.StringWidth(line) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
		}
	}
}

func TestAnInputKeepsItsCursorInViewInChinese(t *testing.T) {
	input := NewInput(theme.New(), "", "")
	input.Paste(strings.Repeat("长", 30) + "句子")
	input.Key(tea.KeyPressMsg{Code: tea.KeyLeft})
	line, cursor := input.View(21)
	if before := ansi.Strip(ansi.Truncate(line, cursor.X, "")); cursor.X >= 21 || !strings.HasSuffix(before, "长句") {
		t.Errorf("the cursor is at %d, after %q", cursor.X, before)
	}
}
