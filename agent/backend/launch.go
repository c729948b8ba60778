package backend

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"qwenaudio/config"
)

// A launch is all that decides how an agent's process behaves. Equal launches share one.
type launch struct {
	argv []string
	env  variables
	// files are written before it starts, by path.
	files map[string]string
}

func (a Agent) launch() (l launch, err error) {
	l = launch{argv: slices.Concat(a.command, a.switches().Args), env: a.environment(), files: map[string]string{}}
	switch a.Backend {
	case openCode:
		err = a.configureOpenCode(l)
	case openClaw:
		a.configureOpenClaw(l)
	}
	return l, err
}

func (l launch) key(a Agent) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q", a.Backend, a.Mode, l.argv, l.env, l.files)))
}

// bailian is our name for the provider in the configurations that we write.
const bailian = "bailian"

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
	switch settings := a.world.Settings; {
	case settings.Get(config.BailianURL) != "":
		return settings.Get(config.BailianURL)
	case settings.Get(config.DashScopeRegion) != config.DashScopeRegion.Default:
		return "https://dashscope-intl.aliyuncs.com/compatible-mode/v1"
	}
	return "https://dashscope.aliyuncs.com/compatible-mode/v1"
}

// provisionedPrefix leads a command of the agent's CLI to the configuration that we wrote.
func (a Agent) provisionedPrefix() []string { return nil }

func (a Agent) configureOpenClaw(launch) {}
