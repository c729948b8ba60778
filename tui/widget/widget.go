// Package widget holds the parts that the views are built from, and what they may ask of the root model.
package widget

import (
	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
)

// Back asks the root model to show the conversation.
type Back struct{}

// Reconfigured tells the views that the settings have changed, and perhaps the keys.
type Reconfigured struct{}

// A Notice takes the footer's place for a few seconds, or until the next key.
type Notice struct {
	Text    string
	Warning bool
}

// Send is the command that delivers msg.
func Send(msg tea.Msg) tea.Cmd { return func() tea.Msg { return msg } }

// Inform is the command that says what was done.
func Inform(text string) tea.Cmd { return Send(Notice{Text: plain.Line(text)}) }

// Warn is the command that says what went wrong, or why a key does nothing now.
func Warn(text string) tea.Cmd { return Send(Notice{Text: plain.Line(lang.Text(text)), Warning: true}) }
