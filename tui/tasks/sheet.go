package tasks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/transcript"
	"qwenaudio/tui/widget"
)

// Until the user expands them, a tool call shows the end of its output and the start of its diff.
const (
	foldedOutput = 4
	foldedDiff   = 16
)

// A sheet lays out one part of a task's record.
type sheet struct {
	theme *theme.Theme
	words *words
	order
}

func (s sheet) lines(record api.TaskDetail) []string {
	switch {
	case s.part == resultPart:
		return s.result(record)
	case s.part == workPart:
		return s.work(record.Steps, cmp.Or(record.Task.Worktree, record.Task.Project))
	case record.Diff != "":
		return widget.Diff(s.theme, withoutHeaders(record.Diff), s.width)
	case record.Task.Status.Active():
		return s.prose(s.theme.Muted, s.words.ChangesLater)
	}
	return s.prose(s.theme.Muted, cmp.Or(lang.Text(record.Task.Note), s.words.NoChanges))
}

// withoutHeaders drops the lines of git's that say no more than the one that names the file.
func withoutHeaders(diff string) string {
	var kept strings.Builder
	var inHeader bool
	for line := range strings.Lines(diff) {
		word, _, _ := strings.Cut(line, " ")
		if word == "diff" && kept.Len() > 0 {
			kept.WriteString("\n")
		}
		if inHeader = word == "diff" || inHeader && word != "@@"; !inHeader || word != "index" && word != "---" && word != "+++" {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func (s sheet) problem(err error) []string {
	return s.prose(s.theme.Danger, fmt.Sprintf(s.words.NoDetail, lang.Text(err.Error())))
}

func (s sheet) prose(style lipgloss.Style, text string) []string {
	if text = strings.TrimSpace(plain.Text(text)); text == "" {
		return nil
	}
	return theme.Wrap(style, text, min(s.width, theme.ProseWidth))
}

// stack joins blocks, with a blank line between those that are not empty.
func stack(blocks ...[]string) (lines []string) {
	for _, block := range blocks {
		if len(block) > 0 && len(lines) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, block...)
	}
	return lines
}

func (s sheet) section(title string, lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	return slices.Concat([]string{s.theme.Muted.Bold(true).Render(title)}, lines)
}

func (s sheet) result(record api.TaskDetail) []string {
	t, w, task := s.theme, s.words, record.Task
	var answer, request, said, plan []string
	if task.Result != "" {
		answer = transcript.Markdown(t, task.Result, min(s.width, theme.ProseWidth))
	} else if !task.Status.Ended() {
		answer = s.prose(t.Muted, w.NotYet)
	} else if task.Error == "" {
		answer = s.prose(t.Muted, w.NoResult)
	}
	if request = s.prose(t.Muted, task.Objective); len(request) == 1 {
		request = nil // the heading has it whole
	}
	if task.Words != task.Objective {
		said = s.prose(t.Muted, task.Words)
	}
	for _, step := range record.Plan {
		mark, style := planSign(t, step.Status)
		plan = append(plan, theme.Hang(mark, theme.Wrap(style, plain.Line(step.Text), s.width-2))...)
	}
	return stack(s.prose(t.Danger, lang.Text(task.Error)), s.prose(t.Warning, lang.Text(task.Note)), answer, s.section(w.Plan, plan), s.section(w.Request, request), s.section(w.Said, said),
		s.section(w.Resume, widget.Verbatim(t.Muted, record.Resume, s.width)))
}

func planSign(t *theme.Theme, status string) (mark string, text lipgloss.Style) {
	switch status {
	case "completed":
		return t.Good.Render("✓ "), t.Muted
	case "in_progress":
		return t.Accent.Render("▸ "), t.Strong
	case "failed":
		return t.Danger.Render("✕ "), text
	}
	return t.Muted.Render("○ "), text
}

func (s sheet) work(steps []api.WorkStep, dir string) []string {
	if len(steps) == 0 {
		return s.prose(s.theme.Muted, s.words.NoWork)
	}
	relative := strings.NewReplacer("--- "+dir+"/", "--- ", "+++ "+dir+"/", "+++ ")
	blocks := make([][]string, len(steps))
	for i, step := range steps {
		if step.Kind == "text" {
			blocks[i] = s.prose(lipgloss.NewStyle(), step.Output)
		} else {
			if dir != "" {
				step.Diff = relative.Replace(step.Diff)
			}
			blocks[i] = s.toolCall(step)
		}
	}
	return stack(blocks...)
}

func (s sheet) toolCall(step api.WorkStep) []string {
	t, inner := s.theme, s.width-4
	mark, _ := planSign(t, step.Status)
	kind := plain.Line(cmp.Or(step.Kind, "other")) + " "
	lines := theme.Hang(mark+t.User.Render(kind), widget.Verbatim(t.Strong, strings.TrimSpace(step.Title), s.width-2-len(kind)))
	var diff []string
	if step.Diff != "" {
		diff = widget.Diff(t, step.Diff, inner)
	}
	// A program's colours would be left behind as litter once their escape characters were dropped.
	output := widget.Verbatim(t.Muted, strings.TrimRight(ansi.Strip(step.Output), " \r\n"), inner)
	folded := func(hidden int) []string {
		return []string{t.Muted.Italic(true).Render(fmt.Sprintf(s.words.Folded, hidden))}
	}
	if hidden := len(diff) - foldedDiff; hidden > 1 && !s.expanded {
		diff = slices.Concat(diff[:foldedDiff], folded(hidden))
	}
	if hidden := len(output) - foldedOutput; hidden > 1 && !s.expanded {
		output = slices.Concat(folded(hidden), output[hidden:])
	}
	rule := t.Faint.Render("  │ ")
	for _, line := range slices.Concat(diff, output) {
		lines = append(lines, rule+line)
	}
	return lines
}
