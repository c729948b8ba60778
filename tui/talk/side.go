package talk

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/tasks"
	"qwenaudio/tui/theme"
)

const (
	// paneWidth is the least for the side pane: a window of 100 columns, less its margins.
	paneWidth  = 98
	widestPane = 56
	taskRows   = 2
)

// split returns the widths of the conversation and the side pane, which has none while it is folded away.
// Once any answer has sources its room is kept, so that scrolling never wraps the text anew.
func (m *Model) split(width int) (left, side int) {
	if width < paneWidth || len(m.work.live) == 0 && !m.transcript.Cites() {
		return width, 0
	}
	side = min(width*3/8, widestPane)
	return min(width-side, theme.ProseWidth+2), side
}

// sidePane is the sources of the answer in view, over the live tasks.
func (m *Model) sidePane(width, height int) []string {
	width -= 3 // the rule, and a margin
	var cited, live []string
	turn := m.transcript.CitedInView()
	if m.browser == nil || height >= 16 {
		live = m.liveTasks(width, pick(turn != "", height/2, height))
	}
	room := height - len(live) - min(len(live), 1)
	if m.browser != nil {
		cited = m.browser.List(width, room)
	} else if turn != "" {
		cited = m.pen.Pane(m.transcript.Sources(turn), width, room, m.keys.Key(keys.ShowSources, false))
	}
	if len(cited) > 0 && len(live) > 0 {
		cited = append(cited, "")
	}
	if len(cited)+len(live) == 0 {
		return nil
	}
	lines, rule := theme.Fill(slices.Concat(cited, live), height), m.theme.Faint.Render("│ ")
	for i, line := range lines {
		lines[i] = rule + line
	}
	return lines
}

func (m *Model) liveTasks(width, height int) []string {
	live := m.work.live
	if len(live) == 0 {
		return nil
	}
	lines := []string{m.theme.Strong.Render(m.text.Tasks.Title)}
	rows := pick(1+taskRows*len(live) <= height, taskRows, 1)
	for i, task := range live {
		if len(lines)+rows+min(len(live)-1-i, 1) > height {
			return append(lines, m.theme.Muted.Render(fmt.Sprintf(m.text.Sources.More, len(live)-i)))
		}
		lines = append(lines, m.liveTask(task, width)[:rows]...)
	}
	return lines
}

func (m *Model) liveTask(task api.Task, width int) []string {
	t, elapsed, doing := m.theme, max(time.Since(time.UnixMilli(task.StartedAt)), 0), task.Doing
	sign, style := tasks.Sign(t, &task, int(elapsed.Seconds()))
	standing := style.Render(m.text.Tasks.State(task))
	if atWork(task) {
		standing = t.Muted.Render(theme.Clock(elapsed))
	} else if task.Authorization != nil {
		doing = task.Authorization.Subject
	}
	number := " " + strconv.Itoa(task.Number) + " "
	head := style.Render(sign) + t.Muted.Render(number) + plain.Line(plain.Clip(task.Objective, 2*width))
	doing = plain.Line(plain.Clip(cmp.Or(doing, task.Agent), 2*width))
	return []string{theme.Spread(head, standing, width), t.Muted.Render(theme.Clip(strings.Repeat(" ", 1+len(number))+doing, width))}
}

// countsSeconds reports that the side pane has a clock that is running.
func (m *Model) countsSeconds() bool {
	return m.width >= paneWidth && slices.ContainsFunc(m.work.live, atWork)
}

func atWork(task api.Task) bool {
	return task.Status == api.StatusRunning && task.Authorization == nil && !task.Stalled
}
