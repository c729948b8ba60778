package talk

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
)

const (
	// longestReport is where /history and /message cut the middle out, in characters.
	longestReport = 10_000
	longestRow    = 100
)

// An inquiry is what the user has asked about the model's knowledge, and is yet to be shown.
type inquiry struct {
	summary bool
	message *int // which one; nil for the list of them all
}

// Session is the id of the conversation on screen.
func (m *Model) Session() string { return m.session }

// Resume leaves this conversation for a stored one.
func (m *Model) Resume(sessionID string) tea.Cmd {
	if sessionID == m.session {
		return nil
	}
	m.Interrupt()
	m.clearScreen()
	clear(m.open)
	m.session, m.link, m.wasLost, m.failed, m.wasReady = sessionID, connecting, false, false, false
	m.inquiry = inquiry{}
	return m.line.Open(sessionID)
}

func (m *Model) clearScreen() {
	m.transcript.Clear()
	m.browser, m.work.latest = nil, nil
}

func (m *Model) startOver() tea.Cmd {
	m.Interrupt()
	m.line.Tell(api.ConversationEnd)
	cmd := m.Resume(m.options.NewSessionID())
	m.inform(m.text.Talk.NewConversation)
	return cmd
}

// tell makes a request about the conversation, and reports whether it went.
func (m *Model) tell(request api.Type) bool {
	told := m.line.Tell(request)
	if !told {
		m.warn(m.text.Context.NoLink)
	}
	m.transcript.Follow()
	return told
}

func (m *Model) compact() {
	if m.inquiry.summary = m.tell(api.ConversationCompact); m.inquiry.summary {
		m.transcript.Note(m.text.Context.Compacting)
	}
}

func (m *Model) stopCompacting() {
	if m.inquiry.summary {
		m.inquiry.summary = false
		m.transcript.Withdraw(m.text.Context.Compacting)
	}
}

func (m *Model) inspect(message *int) {
	m.inquiry.message = message
	m.tell(api.ConversationInspect)
}

func (m *Model) contextChanged(reason string, c api.Context) {
	text := &m.text.Context
	switch {
	case reason == api.Cleared:
		m.clearScreen()
		m.failed = false
		m.transcript.Note(text.Cleared)
	case reason == api.Compacted && m.inquiry.summary:
		m.stopCompacting()
		m.transcript.Report(fmt.Sprintf(text.Compacted, c.Folded), c.Summary)
	case reason == api.Compacted:
		m.transcript.Note(fmt.Sprintf(text.AutoCompacted, c.Folded))
	case m.inquiry.message != nil:
		m.showMessage(*m.inquiry.message, c.Messages)
	default:
		m.showHistory(c)
	}
}

func (m *Model) showHistory(c api.Context) {
	text := &m.text.Context
	heading := fmt.Sprintf(text.History, len(c.Messages), c.Tokens, c.Limit, 100*c.Tokens/max(c.Limit, 1))
	var rows []string
	if c.Summary != "" {
		rows = append(rows, fmt.Sprintf(text.Summary, c.Folded, plain.Line(plain.Clip(c.Summary, longestRow))))
	}
	digits := len(strconv.Itoa(len(c.Messages)))
	for i, message := range c.Messages {
		rows = append(rows, fmt.Sprintf("%*d %s %s", digits, i+1, theme.Pad(m.speaker(message), 4), plain.Line(plain.Clip(message.Content, longestRow))))
	}
	m.transcript.Listing(heading, withoutMiddle(rows, longestReport/longestRow, "…"))
}

func (m *Model) showMessage(number int, messages []api.Message) {
	text := &m.text.Context
	if number < 1 || number > len(messages) {
		m.transcript.Warn(pick(len(messages) == 0, text.NoMessages, fmt.Sprintf(text.NoSuchMessage, number, len(messages))))
		return
	}
	message := messages[number-1]
	heading := []string{fmt.Sprintf(text.Message, number, len(messages)), m.speaker(message)}
	if message.At != 0 {
		heading = append(heading, time.UnixMilli(message.At).Format(time.DateTime))
	}
	content := withoutMiddle([]rune(message.Content), longestReport, []rune("\n\n…\n\n")...)
	m.transcript.Report(strings.Join(append(heading, message.Attachments...), " · "), string(content))
}

func (m *Model) speaker(message api.Message) string {
	return pick(message.Role == api.User, m.text.Transcript.You, m.text.Transcript.Assistant)
}

func withoutMiddle[T any](whole []T, most int, gap ...T) []T {
	if len(whole) <= most {
		return whole
	}
	return append(append(whole[:most/2:most/2], gap...), whole[len(whole)-most/2:]...)
}
