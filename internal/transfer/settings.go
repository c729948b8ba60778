package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"qwenaudio/config"
)

// settings are those of config.env. The environment's belong to a shell, and other programs' variables may be anything.
func (e *exporter) settings() map[string]string {
	saved, taken := e.Saved(), map[string]string{}
	for _, name := range picked(e.pick, settingsSection, saved) {
		switch setting, value := config.Find(name), saved[name]; {
		case setting.Secret:
			e.notef("settings/%s is left out: it is a secret", name)
		case setting.NamesFile(value, e.Dirs.Data):
			e.notef("settings/%s is left out: it names a file of this machine", name)
		case e.secrets.inValue(value):
			e.notef("settings/%s is left out: it may hold a secret", name)
		default:
			taken[name] = value
		}
	}
	return taken
}

func (p *planner) setting(name, value string) (Change, error) {
	setting := config.Find(name)
	switch {
	case setting == nil && config.Nearest(name) != "":
		return Change{}, fmt.Errorf("it is not a setting: did you mean %s?", config.Nearest(name))
	case setting == nil:
		return Change{}, errors.New("it is not a setting of this release: leave it out with --skip")
	case setting.Name != name:
		return Change{}, fmt.Errorf("it is an older name: write %s", setting.Name)
	case setting.Secret:
		return Change{}, fmt.Errorf("a secret is never imported: delete it, and run `qwenaudio config set %s`", name)
	case strings.TrimSpace(value) == "":
		return Change{}, errors.New("it is empty, and an import removes nothing")
	case setting.NamesFile(strings.TrimSpace(value), p.Dirs.Data):
		return Change{}, fmt.Errorf("a path is never imported: delete it, and run `qwenaudio config set %s PATH`", name)
	}
	_, value, err := config.Prepare(name, value, p.Dirs.Data)
	if err != nil {
		return Change{}, err
	}
	old := p.Saved()[name]
	if usual, err := setting.Check(old, p.Dirs.Data); old != "" && err == nil {
		old = usual
	}
	change := newChange(settingsSection, name, old != "", old == value)
	if !change.Writes() {
		return change, nil
	}
	if p.secrets.inValue(old) {
		return change.kept(), nil
	}
	p.settings[name] = value
	if kind := alertFor(name, value); kind != "" {
		change.alertf(kind, "%s", transition(old, value))
		change.Receives = p.secretsSentBy(setting, value, kind)
	} else {
		change.detailf("%s", transition(old, value))
	}
	if place := p.Overrider(name); place != "" {
		change.detailf("it is also set in %s, which wins", place)
	}
	return change, nil
}

// alertFor goes by the words of a name, so that a new setting is called out without being listed here.
func alertFor(name, value string) string {
	has := func(words string) bool {
		return slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool { return slices.Contains(strings.Fields(words), word) })
	}
	switch {
	case has("PERMISSION PERMISSIONS ALLOW ALLOWED FORWARD POLICY ORIGINS HEARTBEAT") || name == config.BackendRole.Name:
		return PermissionAlert
	case has("COMMAND ARGS BIN PROTOCOL SSH"):
		return CommandAlert
	case has("URL ENDPOINT PROXY HOST PORT PROVIDER REGION HOMESERVER") || name == config.DashScopeWorkspace.Name || strings.Contains(value, "://"):
		return EndpointAlert
	}
	return ""
}

// secretsSentBy names the secrets of this machine that a new value would send somewhere new.
func (p *planner) secretsSentBy(setting *config.Setting, value, kind string) (names []string) {
	after := maps.Clone(p.Values)
	after[setting.Name] = value
	switch {
	case value == p.Values.Get(setting):
		return nil
	case setting == config.BackendForward || setting == config.ACPForward:
		return slices.DeleteFunc(p.setVariables(value), func(name string) bool { return slices.Contains(p.setVariables(p.Values.Get(setting)), name) })
	case setting == config.ACPCommand || setting == config.ACPArguments:
		return p.forwarded()
	case kind != EndpointAlert, setting == config.Provider && after.Provider() == p.Values.Provider():
		return nil
	}
	for _, secret := range keysOf(setting, value) {
		if cmp.Or(p.Values.Get(secret), p.Saved()[secret.Name]) != "" {
			names = append(names, secret.Name)
		}
	}
	return names
}

// keysOf lists the secrets that may go to an endpoint. For an address that is not known here, it is all of its section's.
func keysOf(endpoint *config.Setting, value string) []*config.Setting {
	keys, listed := map[*config.Setting][]*config.Setting{
		config.Provider:          {config.RealtimeKey},
		config.RealtimeURL:       {config.RealtimeKey, config.DashScopeKey, config.OpenAIKey},
		config.SpeechToSpeechURL: {config.SpeechToSpeechToken},
		config.LLMBaseURL:        {config.LLMKey},
		config.HubEndpoint:       {config.HubToken},
		config.GatewayURL:        {config.ClientToken},
		config.BailianURL:        {config.DashScopeKey},
		config.OpenClawURL:       {config.OpenClawToken, config.OpenClawTokenFile},
		config.SearchProvider:    {config.SearchMCPToken},
		config.SearchPageURL:     nil,
	}[endpoint]
	for _, section := range config.Sections {
		if !listed && strings.Contains(value, "://") && slices.Contains(section.Settings, endpoint) {
			keys = slices.DeleteFunc(slices.Clone(section.Settings), func(other *config.Setting) bool { return !other.Secret })
		}
	}
	return keys
}

// forwarded are the variables that an agent's command is given on purpose.
func (h home) forwarded() []string {
	return h.setVariables(h.Values.Get(config.BackendForward) + "," + h.Values.Get(config.ACPForward))
}

// setVariables keeps those names of a list that have a value here.
func (h home) setVariables(list string) []string {
	return slices.DeleteFunc(strings.Fields(strings.ReplaceAll(list, ",", " ")), func(name string) bool { return h.Environment[name] == "" })
}
