package transcript

import (
	"fmt"
	"slices"
	"time"

	"charm.land/lipgloss/v2"

	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
)

// longestObjective is how much of a task's wording is shown, in characters. The Tasks view has it all.
const longestObjective = 400

// Task shows what a task is to do, where, by whom, how it stands, and the keys that act on it.
func (t *Transcript) Task(task api.Task, hints []keys.Hint) {
	t.act(actID{task.TurnID, task.ID}, func(width int) []string {
		style := t.theme.Muted
		if task.Status.Active() {
			style = t.theme.Accent
		}
		lines := theme.Marked(style, "▸ ", dotted(t.nameOf(task), task.Agent, theme.Path(task.Project), t.all.Tasks.State(task)), width)
		body := theme.Wrap(lipgloss.NewStyle(), plain.Clip(plain.Line(task.Objective), longestObjective), width-2)
		if words := plain.Line(task.Words); words != "" && words != plain.Line(task.Objective) && words != t.question(task.TurnID) {
			body = append(body, theme.Wrap(t.theme.Muted.Italic(true), "“"+plain.Clip(words, longestObjective)+"”", width-2)...)
		}
		if task.Note != "" {
			body = append(body, theme.Wrap(t.theme.Warning, plain.Line(lang.Text(task.Note)), width-2)...)
		}
		var offers []string
		for _, hint := range hints {
			offers = append(offers, hint.Key+" "+t.theme.Muted.Render(hint.Label))
		}
		if len(offers) > 0 {
			body = append(body, t.theme.Fit(width-2, offers...))
		}
		return append(lines, theme.Hang("  ", body)...)
	})
}

func (t *Transcript) nameOf(task api.Task) string {
	if task.Kind == api.KindReminder {
		return fmt.Sprintf(t.all.Tasks.Reminder, task.Number)
	}
	return fmt.Sprintf(t.all.Tasks.Task, task.Number)
}

func (t *Transcript) question(turn string) string {
	if e, ok := t.messages[messageID{turn, api.User}]; ok {
		return plain.Line(e.text)
	}
	return ""
}

// HasResult reports that a task's result is in the conversation.
func (t *Transcript) HasResult(taskID string) bool { return t.results[taskID] }

// Result shows in full what came of a task, once. It goes above the turn that announces it, if that has begun.
func (t *Transcript) Result(task api.Task, announcedIn string) {
	if t.results[task.ID] || task.Status != api.StatusCompleted && task.Status != api.StatusFailed {
		return
	}
	t.results[task.ID] = true
	at := len(t.entries)
	if announcement, ok := t.messages[messageID{announcedIn, api.Assistant}]; ok {
		at = slices.Index(t.entries, announcement)
	}
	paint := func(width int) []string { return t.drawResult(task, width) }
	t.entries = slices.Insert(t.entries, at, &entry{kind: result, text: plain.Text(task.Result), paint: paint})
}

func (t *Transcript) drawResult(task api.Task, width int) []string {
	if task.Kind == api.KindReminder {
		return theme.Marked(t.theme.Accent, "◷ ", dotted(t.nameOf(task), task.Objective), width)
	}
	sign, style, changes := "✓", t.theme.Good, ""
	if task.Status == api.StatusFailed {
		sign, style = "✕", t.theme.Danger
	}
	if c := task.Changes; c != nil && c.Files > 0 {
		changes = fmt.Sprintf(t.all.Tasks.Changes, c.Files, c.Added, c.Removed)
	}
	elapsed := theme.Clock(time.Duration(task.ElapsedMs) * time.Millisecond)
	head := style.Render(sign + " " + t.nameOf(task) + " " + t.all.Tasks.State(task))
	lines := []string{theme.Clip(t.theme.Dot(head, t.theme.Muted.Render(dotted(elapsed, changes, task.Objective))), width)}
	if task.Error != "" {
		for _, line := range theme.Wrap(style, plain.Text(lang.Text(task.Error)), width-2) {
			lines = append(lines, t.bar()+line)
		}
	}
	return append(lines, t.quoted(task.Result)...)
}
