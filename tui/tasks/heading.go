package tasks

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
	"qwenaudio/tui/widget"
)

// detailBox keeps the heading and the live plan in place, over the part that scrolls.
func (m *Model) detailBox(task *api.Task, width, height int) []string {
	t, d, inner, shown := m.theme, &m.detail, width-widget.BoxInset, m.detail.partOf(task)
	lines := m.heading(task, inner)
	if shown == workPart {
		lines = append(lines, m.plan(d.of(task).Plan, height/4)...)
	}
	lines = append(lines, t.Faint.Render(strings.Repeat("─", max(inner, 0))))
	box := m.box(m.open, m.partTabs(task))
	if d.last.id == task.ID {
		lines = append(lines, d.pane.View(d.last.lines, height-2-len(lines))...)
		box.Extent = d.pane.Extent
	}
	if e := box.Extent; e.Overflows() {
		box.Note = t.Muted.Render(fmt.Sprintf("%d%%", 100*(e.Total-e.Below())/e.Total))
	}
	return box.Draw(lines, width, height)
}

func (m *Model) partTabs(task *api.Task) string {
	var tabs []string
	for _, p := range parts() {
		style := m.theme.Muted
		if p == m.detail.partOf(task) {
			style = m.theme.Accent.Bold(true).Underline(true)
		}
		tabs = append(tabs, style.Render(m.words.Parts[p]))
	}
	return strings.TrimSpace(m.theme.Dot(tabs...) + " " + m.changes(task.Changes))
}

func (m *Model) heading(task *api.Task, width int) []string {
	t := m.theme
	sign, style := m.sign(task)
	status := style.Render(sign) + " " + m.status(task)
	if !task.Status.Active() && task.ElapsedMs > 0 {
		status += t.Muted.Render(" " + theme.Clock(time.Duration(task.ElapsedMs)*time.Millisecond))
	}
	lines := []string{
		t.Strong.Render(oneLine(task.Objective, width)),
		t.Dot(slices.Concat([]string{t.Muted.Render(fmt.Sprintf("#%d", task.Number)), status}, m.facts(task, width))...),
	}
	if advice := m.advice(task, width); advice != "" {
		lines = append(lines, theme.Wrap(t.Warning, advice, width)...)
	}
	return lines
}

// facts are who does a task, and where.
func (m *Model) facts(task *api.Task, width int) []string {
	t := m.theme
	facts := []string{m.agentInMode(task.Agent, task.Mode), t.Muted.Render(widget.Path(task.Project, width/3))}
	if parent, ok := m.ledger.byID[task.ParentID]; ok {
		facts = append(facts, t.Muted.Render(fmt.Sprintf(m.words.Follows, parent.Number)))
	}
	return facts
}

// advice says what a task needs of the user, if anything.
func (m *Model) advice(task *api.Task, width int) string {
	switch w := m.words; {
	case task.State() == api.StateAsking:
		return theme.Clip(fmt.Sprintf(w.Asks, m.key(keys.ApproveTask), oneLine(task.Authorization.Subject, width)), width)
	case m.obstacle(keys.IsolateTask, task) == "":
		return fmt.Sprintf(w.Waits, m.key(keys.IsolateTask))
	case m.obstacle(keys.ApplyTask, task) == "":
		return fmt.Sprintf(w.InWorktree, m.key(keys.ApplyTask), m.key(keys.DiscardTask))
	case task.Interrupted:
		return fmt.Sprintf(w.Continue, m.key(keys.FollowUp))
	case task.Schedule != nil:
		return plain.Line(lang.Text(task.Note))
	}
	return ""
}

// plan returns at most height steps, around the first that is not done.
func (m *Model) plan(steps []api.PlanStep, height int) (lines []string) {
	current := slices.IndexFunc(steps, func(step api.PlanStep) bool { return step.Status != "completed" })
	if current < 0 {
		current = len(steps)
	}
	first := max(min(current-height/2, len(steps)-height), 0)
	for i := first; i < min(first+height, len(steps)); i++ {
		mark, style := planSign(m.theme, steps[i].Status)
		lines = append(lines, mark+m.theme.Muted.Render(fmt.Sprintf("%d/%d ", i+1, len(steps)))+style.Render(plain.Line(steps[i].Text)))
	}
	return lines
}
