package backend

import (
	"cmp"
	"encoding/json"
	"strings"

	"qwenaudio/config"
)

const (
	// bailian is our name for the provider in the configurations that we write.
	bailian = "bailian"
	// The agents are told limits that all of Bailian's coding models meet.
	bailianContextTokens = 128_000
	bailianOutputTokens  = 8192
)

// suitsBailian reports whether the model is one to set the agent up with, rather than one that it offers.
func (a Agent) suitsBailian() bool {
	switch {
	case a.Model == "":
		return false
	case a.Backend == openCode: // it offers every model as provider/id
		return !strings.Contains(a.Model, "/") || strings.HasPrefix(a.Model, bailian+"/") && a.world.Settings.Get(config.DashScopeKey) != ""
	case a.Backend == openClaw:
		return a.world.Settings.Get(config.OpenClawURL) == "" && a.world.Environment["OPENCLAW_CONFIG_PATH"] == ""
	}
	return false
}

func (a Agent) bailianModel() string { return strings.TrimPrefix(a.Model, bailian+"/") }

func (a Agent) bailianURL() string {
	return cmp.Or(a.world.Settings.Get(config.BailianURL), a.world.Settings.DashScopeText())
}

// ownFiles are the variables that lead a provisioned agent to our files, and away from the user's.
func (a Agent) ownFiles() variables {
	switch dir := a.world.private(a.Backend, bailian); {
	case !a.Provisioned:
		return nil
	case a.Backend == openCode:
		return variables{"OPENCODE_CONFIG": dir + "/opencode.json", "OPENCODE_DB": dir + "/sessions.db"}
	default:
		return variables{"OPENCLAW_CONFIG_PATH": dir + "/openclaw.json", "OPENCLAW_STATE_DIR": dir}
	}
}

// An object is a part of an agent's own configuration.
type object = map[string]any

func encode(configuration object) string {
	encoded, _ := json.MarshalIndent(configuration, "", "  ") // it holds only what JSON can
	return string(encoded)
}
