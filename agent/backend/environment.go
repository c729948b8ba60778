package backend

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"qwenaudio/config"
)

// basics are the variables that every agent gets. Those that differ from one
// terminal to the next are left out, or each terminal would get a process of its own.
const basics = `HOME USER LOGNAME SHELL TMPDIR TMP TEMP TZ LANG LANGUAGE LC_*
	XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME XDG_STATE_HOME XDG_RUNTIME_DIR XDG_CONFIG_DIRS XDG_DATA_DIRS DBUS_SESSION_BUS_ADDRESS
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
	SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE SSH_AUTH_SOCK
	npm_config_* NPM_CONFIG_* GOFLAGS GOPROXY GOPRIVATE DO_NOT_TRACK NO_BROWSER QWAUDIO_CONFIG_DIR QWAUDIO_DATA_DIR ` + Toolchain

// Toolchain is those of the basics that say which tools run, and where they install. They hold only paths.
const Toolchain = `PATH NVM_DIR VOLTA_HOME GOPATH GOROOT CARGO_HOME RUSTUP_HOME JAVA_HOME VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT`

// variables are a child's environment.
type variables map[string]string

// share is the basics and whatever the patterns name. Our own settings, tokens among them, never pass.
func (w World) share(patterns ...string) variables {
	patterns = append(strings.Fields(basics), patterns...)
	shared := variables{}
	for name, value := range w.Environment {
		named := slices.ContainsFunc(patterns, func(pattern string) bool {
			prefix, open := strings.CutSuffix(pattern, "*")
			return name == pattern || open && strings.HasPrefix(name, prefix)
		})
		if named && value != "" && !isOurs(name) {
			shared[name] = value
		}
	}
	return shared
}

func isOurs(name string) bool {
	return strings.HasPrefix(name, "QWEN_AUDIO_") || slices.Contains(config.SpeechToSpeechToken.Names(), name)
}

func (a Agent) environment() variables {
	forwarded := a.world.Settings.Get(config.BackendForward)
	if a.Backend == generic {
		forwarded += "," + a.world.Settings.Get(config.ACPForward)
	}
	env := a.world.share(slices.Concat(a.entry.Environment, strings.Fields(strings.ReplaceAll(forwarded, ",", " ")))...)
	for name, standIn := range a.entry.StandIns {
		if value := cmp.Or(env[name], env[standIn]); value != "" {
			env[name] = value
		}
	}
	if name := a.entry.ProgramVariable; name != "" {
		env[name] = cmp.Or(env[name], a.program.path)
	}
	maps.Copy(env, a.switches().Environment)
	return env
}

// list is never nil, which to os/exec would mean all of our own.
func (v variables) list() []string {
	list := make([]string, 0, len(v))
	for _, name := range slices.Sorted(maps.Keys(v)) {
		list = append(list, name+"="+v[name])
	}
	return list
}

// redact hides the keys and tokens among the variables, which agents repeat in their errors.
func (v variables) redact(text string) string {
	for name, value := range v {
		if len(value) >= 8 && (strings.Contains(name, "KEY") || strings.Contains(name, "TOKEN") || strings.Contains(name, "SECRET")) {
			text = strings.ReplaceAll(text, value, "[REDACTED]")
		}
	}
	return text
}
