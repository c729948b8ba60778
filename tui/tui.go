// Package tui is the screen and the keys.
package tui

import (
	"context"

	"qwenaudio/internal/api"
	"qwenaudio/internal/models"
	"qwenaudio/tui/approve"
	"qwenaudio/tui/history"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/memory"
	"qwenaudio/tui/ptt"
	"qwenaudio/tui/setup"
	"qwenaudio/tui/talk"
	"qwenaudio/tui/tasks"
	"qwenaudio/tui/wire"
)

// What the screen needs of the rest of the program.
type (
	Link    = wire.Link
	Devices = wire.Devices
	Models  = setup.Store
)

// A Gateway is the routes that the views call. Its methods block, so only commands call them.
type Gateway interface {
	talk.Gateway
	memory.Gateway
	history.Gateway
	tasks.Gateway
	approve.Gateway
}

// Options connect the screen to a gateway, a sound card and the model store.
type Options struct {
	// Dial may be slow. It is called again whenever the link drops or the conversation changes.
	Dial         func(ctx context.Context, sessionID string) (Link, error)
	SessionID    string
	NewSessionID func() string
	Hello        api.Hello
	Devices      Devices
	Gateway      Gateway

	// Models is nil with a remote gateway. Choice and Prompt are passed to it.
	Models Models
	Choice models.Choice
	Prompt string
	// UseSet is called after a pull, and returns the Hello that selects the set.
	UseSet func(set string) api.Hello

	Language  string // of the interface: "zh" or a Chinese locale, and otherwise English
	Directory string // as the header shows it
	TalkMode  string // see CheckTalkMode
	Keys      string // see CheckKeys
}

// CheckKeys says what is wrong with rebindings such as "talk=f9 ctrl+t,copy=ctrl+o".
func CheckKeys(rebindings string) error {
	_, err := keys.Parse(rebindings)
	return err
}

// CheckTalkMode accepts auto, hold, tap and the empty string.
func CheckTalkMode(mode string) error {
	_, err := ptt.ParseMode(mode)
	return err
}
