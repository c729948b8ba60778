package talk

import (
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/theme"
)

// A notice takes the footer's place for a few seconds.
type notice struct {
	text    string
	warning bool
	until   time.Time
}

func (m *Model) inform(text string) {
	m.notice = notice{text: plain.Line(text), until: time.Now().Add(noticeTime)}
}

func (m *Model) warn(text string) {
	m.inform(text)
	m.notice.warning = true
}

// Notice returns the passing message, if there is one.
func (m *Model) Notice() string {
	if m.notice.text == "" {
		return ""
	}
	return pick(m.notice.warning, m.theme.Warning, m.theme.Good).Render(m.notice.text)
}

// Resize takes the room that the root model has for all of the view.
func (m *Model) Resize(width, height int) {
	m.width = width
	m.composer.Resize(width, height/4)
}

// Voice describes the voice for the header, the most important part first.
func (m *Model) Voice() []string {
	t, now := m.theme, m.current()
	model := t.Muted.Render(now.Model)
	if m.trial() {
		model = t.Warning.Render(fmt.Sprintf(m.text.Talk.TrialShort, now.Model))
	}
	return []string{model, t.Muted.Render(now.ProviderLabel), t.Muted.Render(now.Voice)}
}

func (m *Model) trial() bool { return m.current().Note == api.TrialModels }

// Composer returns the box below the state line, and the cursor within it.
func (m *Model) Composer() ([]string, *tea.Cursor) {
	lines, cursor := m.composer.View(pick(m.talkKey.Recording(), m.theme.Live, m.theme.Faint), m.heardSoFar())
	return lines, pick(m.browser == nil, cursor, nil)
}

// Body returns the conversation and the side pane. Sources that have the keys take the place that they need.
func (m *Model) Body(width, height int) []string {
	left, side := m.split(width)
	m.transcript.ListSources(width < paneWidth)
	var lines []string
	switch {
	case m.browser != nil && m.browser.Previewing():
		lines = m.browser.Preview(left-min(side, 1), height)
	case m.browser != nil && side == 0:
		lines = theme.Hang(" ", m.browser.List(left-2, height))
	default:
		lines = m.conversation(left, height)
	}
	if side == 0 {
		return lines
	}
	lines = theme.Fill(lines, height)
	for i, line := range m.sidePane(side, height) {
		lines[i] = theme.Pad(theme.Clip(lines[i], left), left) + line
	}
	return lines
}

// conversation has the menu over its last lines.
func (m *Model) conversation(width, height int) []string {
	lines, menu := theme.Hang(" ", m.transcript.View(width-2, height)), m.menuView(height)
	if len(menu) > 0 {
		above := theme.Fill(lines, height-len(menu)-1)
		return append(theme.Fill(above, height-len(menu)), menu...)
	}
	if m.transcript.Begun() || !m.canTalk() {
		return lines
	}
	room := height - len(lines)
	if welcome := m.welcome(width, room); len(welcome) <= room {
		lines = append(lines, welcome...)
	}
	return lines
}

func (m *Model) canTalk() bool {
	return !m.muted && m.suspendedBy == "" && !m.sound.Input.Fault.Unusable() && m.obstacle() == ""
}

// Hints returns the keys that work now, the most useful first.
func (m *Model) Hints() []keys.Hint {
	text, typing := &m.text.Footer, m.Typing()
	var hints []keys.Hint
	offer := func(when bool, action keys.Action, label string) {
		if when {
			hints = append(hints, m.keys.Hint(action, typing, label))
		}
	}
	switch {
	case m.Dictating():
		offer(true, keys.Stop, text.Discard)
	case m.talkKey.Recording():
		offer(true, keys.Stop, text.Discard)
		offer(true, keys.Send, text.Send)
	case m.browser != nil:
		return m.browseHints()
	case len(m.completions()) > 0:
		offer(len(m.menu.paths) == 0, keys.Send, text.Run)
		offer(true, keys.Complete, text.Complete)
		if !m.composer.Recalling() {
			hints = append(hints, m.keys.Arrows(text.Choose))
		}
		offer(true, keys.Stop, text.Back)
	default:
		busy := m.busy()
		offer(!m.transcript.Following(), pick(busy, keys.Bottom, keys.Stop), text.Latest)
		offer(m.canUndo() && !busy && m.transcript.Following(), keys.Stop, text.Undo)
		offer(m.canRetry(), keys.Retry, text.Retry)
		offer(typing, keys.Send, text.Send)
		offer(m.mentionAtCursor() != "", keys.Complete, text.Complete)
		offer(typing, keys.Newline, text.Newline)
		offer(m.canTalk(), keys.Talk, text.Talk)
		offer(busy, keys.Stop, text.Stop)
		offer(m.transcript.CitedInView() != "", keys.ShowSources, m.text.Sources.Sources)
		if task := m.work.target(keys.CancelNew); task != nil {
			offer(true, keys.CancelNew, fmt.Sprintf(m.text.Tasks.Cancel, task.Number))
		}
		if !typing {
			hints = append(hints, keys.Hint{Key: "/", Label: text.Commands})
		}
		offer(true, keys.Help, text.Help)
		offer(m.transcript.LastAnswer() != "", keys.Copy, text.Copy)
		offer(true, keys.Quit, pick(typing, text.Clear, text.Quit))
		offer(m.canTalk(), keys.Dictate, m.words.Dictate)
		offer(m.canTalk(), keys.HandsFree, pick(m.handsFree.on, m.words.HandsFree.Leave, m.words.HandsFree.Ready))
	}
	return hints
}
