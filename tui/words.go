package tui

import "qwenaudio/tui/keys"

// words are those of the frame. Some are formats for package fmt.
type words struct {
	Talk, Tasks, Memory, Settings string
	// Scopes and Actions describe the keys that the conversation's text does not.
	Scopes  map[keys.Scope]string
	Actions map[string]string
}
