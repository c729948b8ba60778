package tasks

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
)

// fullMode is the permission mode in which an agent asks nothing.
const fullMode = "full"

func (m *Model) sign(task *api.Task) (string, lipgloss.Style) { return Sign(m.theme, task, m.frame) }

// Sign is a state as a glyph, which tells it from the others without its colour.
func Sign(t *theme.Theme, task *api.Task, frame int) (string, lipgloss.Style) {
	switch task.State() {
	case api.StateAsking:
		return "!", t.Warning.Bold(true)
	case api.StateStalled:
		return "◌", t.Warning
	case api.StatusScheduled:
		return "◷", t.Accent
	case api.StatePaused:
		return "‖", t.Muted
	case api.StateInterrupted, api.StateMissed:
		return "↯", t.Warning
	case api.StatusRunning:
		return theme.Spinner(frame), t.Accent
	case api.StatusCancelling:
		return theme.Spinner(frame), t.Muted
	case api.StatusCompleted:
		return "✓", t.Good
	case api.StatusFailed:
		return "✕", t.Danger
	case api.StatusCancelled:
		return "–", t.Muted
	}
	return "○", t.Muted
}

func (m *Model) status(task *api.Task) string {
	_, style := m.sign(task)
	if task.State() == api.StateStalled {
		return style.Render(fmt.Sprintf(m.words.Idle, theme.Clock(time.Since(time.UnixMilli(task.ActiveAt)))))
	}
	return style.Render(m.shared.State(*task))
}

// age is how long a task has run, or else when it last changed or is due, which stays true with no timer.
func (m *Model) age(task *api.Task) string {
	if task.Status.Active() && task.StartedAt > 0 {
		return theme.Clock(max(time.Since(time.UnixMilli(task.StartedAt)), 0))
	}
	at := time.UnixMilli(max(task.CompletedAt, task.CreatedAt))
	if task.State() == api.StatePaused {
		return ""
	} else if waits(task) {
		at = task.Schedule.Due()
	}
	if at.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return at.Format(m.words.Today)
	}
	return at.Format(m.words.Date)
}

func (m *Model) changes(c *api.Changes) string {
	switch t := m.theme; {
	case c == nil || c.Files == 0:
		return ""
	case c.Undone:
		return t.Muted.Render(m.words.Undone)
	default:
		return t.Good.Render("+"+strconv.Itoa(c.Added)) + " " + t.Danger.Render("−"+strconv.Itoa(c.Removed))
	}
}

func (m *Model) mode(mode string) string {
	if mode == fullMode {
		return m.theme.Danger.Bold(true).Reverse(true).Render(" " + m.words.Full + " ")
	}
	return m.theme.Muted.Render(plain.Line(mode))
}

// Mode names the default agent and its permission mode, for the header. Any task at work in full mode outranks that.
// The short form is the mode alone.
func (m *Model) Mode() (long, short string) {
	switch agent, chosen := m.defaultAgent(); {
	case m.ledger.tally.unchecked > 0 && agent.Mode != fullMode:
		return m.mode(fullMode), m.mode(fullMode)
	case chosen:
		return m.agentInMode(agent.Name, agent.Mode), m.mode(agent.Mode)
	case m.ledger.tally.active > 0:
		newest := m.ledger.order[0]
		return m.agentInMode(newest.Agent, newest.Mode), m.mode(newest.Mode)
	}
	return "", ""
}

func (m *Model) agentInMode(name, mode string) string {
	if mode == "" {
		return m.theme.Muted.Render(plain.Line(name))
	}
	return m.theme.Muted.Render(plain.Line(name)) + " " + m.mode(mode)
}

func (m *Model) defaultAgent() (api.Agent, bool) {
	for _, agent := range m.agents.agents {
		if agent.Default {
			return agent, true
		}
	}
	return api.Agent{}, false
}

// Badge counts the tasks that have yet to end, and the unread results.
func (m *Model) Badge() string {
	t, tally := m.theme, m.ledger.tally
	var counts []string
	if tally.asking > 0 {
		counts = append(counts, t.Warning.Bold(true).Render(fmt.Sprintf("%d!", tally.active)))
	} else if tally.active > 0 {
		counts = append(counts, t.Accent.Render(strconv.Itoa(tally.active)))
	}
	if tally.unread > 0 {
		counts = append(counts, t.Good.Render(fmt.Sprintf("•%d", tally.unread)))
	}
	return strings.Join(counts, " ")
}
