package tui

import (
	"context"
	"errors"
	"os"
	"time"

	"qwenaudio/audio"
	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/usage"
	"qwenaudio/tui/settings"
)

// A fakeHome has a real config.env, on a machine with two microphones and one agent.
type fakeHome struct {
	started  *config.Config
	tried    config.Values // the devices' settings
	entry    string
	finished bool
}

const goodKey = "sk-the-right-one"

// useHome gives the session the home of o.Config, or an empty one.
func (s *session) useHome(o *Options) {
	if o.Config == nil {
		o.Config = config.Load(config.Dirs{Runtime: os.DevNull, Data: "/nonexistent"}, "")
	}
	s.home = &fakeHome{started: o.Config}
	o.Home = s.home
	o.Reconfigure = func(changed *config.Config) Options {
		next := *o
		next.Config = changed
		next.Hello.Settings, next.Keys, next.TalkMode = changed.Values, changed.Values.Get(config.Keys), changed.Values.Get(config.TalkMode)
		s.home.TryDevices(changed.Values)
		return next
	}
}

func (h *fakeHome) Reload() *config.Config { return h.started.Reload() }

func (h *fakeHome) Save(key, value string) error {
	key, value, err := config.Prepare(key, value, ".")
	if err != nil {
		return err
	}
	return config.Write(h.started.Dirs, config.Changes{key: value})
}

func (*fakeHome) Choices(_ context.Context, _ config.Values, setting *config.Setting) []settings.Choice {
	if setting == config.InputDevice {
		return []settings.Choice{{Value: "Built-in"}, {Value: "USB Microphone"}}
	}
	return nil
}

func (*fakeHome) Usage() ([]usage.Total, error) {
	sum := usage.Sum{Calls: 3, Tokens: usage.Tokens{Input: 12_345, Output: 678}}
	return []usage.Total{{Day: time.Now().Format(time.DateOnly), Model: "small", Sum: sum, Roles: []usage.Share{{Role: "voice", Sum: sum}}}}, nil
}

func (*fakeHome) TryKey(_ context.Context, values config.Values) (string, error) {
	if values.Get(config.DashScopeKey) != goodKey {
		return "", errors.New("the service refused the key")
	}
	return "Qwen Audio", nil
}

func (*fakeHome) Devices(context.Context) []audio.Device {
	return []audio.Device{{Name: "Built-in"}, {Name: "USB Microphone"}}
}

func (h *fakeHome) TryDevices(values config.Values) { h.tried = values }

func (*fakeHome) Agents(*config.Config) []api.Agent {
	return []api.Agent{{Name: "opencode", Label: "OpenCode", Ready: true}}
}

func (h *fakeHome) Remember(_ context.Context, entry string, _ []string) error {
	h.entry = entry
	return nil
}

func (h *fakeHome) Finish(changes config.Changes) (*config.Config, error) {
	h.finished = true
	err := config.Write(h.started.Dirs, changes)
	return h.Reload(), err
}
