// Package tui is the screen and the keys.
package tui

import (
	"context"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/models"
	"qwenaudio/tui/approve"
	"qwenaudio/tui/firstrun"
	"qwenaudio/tui/history"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/memory"
	"qwenaudio/tui/remote"
	"qwenaudio/tui/settings"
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

// Hotkeys is what the screen needs of a *remote.Server.
type Hotkeys interface {
	Serve(send func(any))
	Report(call remote.Call, report remote.Report, open bool)
}

// A Home is the user's settings and files. Its methods block too.
type Home interface {
	settings.Home
	firstrun.Home
}

// Restart is Run's error when the user asks to start again with the settings as they are now.
type Restart struct{ SessionID, Draft string }

func (Restart) Error() string { return "a restart was asked for" }

// Options connect the screen to a gateway, a sound card and the model store.
type Options struct {
	// Dial may be slow. It is called again whenever the link drops or the conversation changes.
	Dial         func(ctx context.Context, sessionID string) (Link, error)
	SessionID    string
	NewSessionID func() string
	Hello        api.Hello
	Devices      Devices
	Gateway      Gateway
	// Hotkeys is nil if there is no socket for them.
	Hotkeys Hotkeys

	// Models is nil with a remote gateway. Choice and Prompt are passed to it.
	Models Models
	Choice models.Choice
	Prompt string
	// UseSet is called after a pull, and returns the Hello that selects the set.
	UseSet func(set string) api.Hello

	// Config is the settings that all this was made from, and Home where they are kept.
	Config *config.Config
	Home   Home
	// Reconfigure moves Gateway and Devices to other settings, and returns the options that those give.
	Reconfigure func(*config.Config) Options
	// FirstRun begins with that flow. Notes are the conversation's first lines, and Draft the composer's.
	FirstRun bool
	Notes    []string
	Draft    string

	Language  string // of the interface: "zh" or a Chinese locale, and otherwise English
	Directory string // as the header shows it
	TalkMode  string // see ptt.ParseMode
	AudioMode string // see config.AudioMode
	Keys      string // see CheckKeys
}

// remote reports a gateway on another machine, whose models, files and settings are not ours.
func (o Options) remote() bool { return o.Models == nil }

// CheckKeys says what is wrong with rebindings such as "talk=f9 ctrl+t,copy=ctrl+o".
func CheckKeys(rebindings string) error {
	_, err := keys.Parse(rebindings)
	return err
}
