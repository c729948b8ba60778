package agents

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"qwenaudio/agent/backend"
	"qwenaudio/config"
	"qwenaudio/internal/testkit"
)

// Offline is the settings under which any real agent finds Node, and reaches nothing but loopback.
func Offline(tb testing.TB) []string {
	return []string{
		"PATH=" + testkit.Node(tb) + ":" + os.Getenv("PATH"), "SHELL=/bin/sh", "AGENT_TIMEOUT_MS=180000",
		"HTTPS_PROXY=http://127.0.0.1:9", "HTTP_PROXY=http://127.0.0.1:9", "NO_PROXY=127.0.0.1,localhost",
		"DO_NOT_TRACK=1", "NO_BROWSER=1", "npm_config_offline=true",
	}
}

// BareOpenCode is the settings for a real OpenCode that has no model yet.
func BareOpenCode(tb testing.TB) []string {
	platform := "opencode-" + runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	env := append(Offline(tb), "AGENT_PROTOCOL=opencode", "OPENCODE_PURE=1",
		"OPENCODE_BIN="+filepath.Join(testkit.NPM(tb, "opencode-ai@1.19.5"), "..", platform, "bin", "opencode"))
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE"} {
		env = append(env, "OPENCODE_DISABLE_"+feature+"=1")
	}
	return env
}

// OpenCode is the settings that make a real OpenCode the default agent. It offers mock/m1, its default, and mock/m2.
func OpenCode(tb testing.TB, m *Model) []string {
	return append(BareOpenCode(tb), "OPENCODE_CONFIG_CONTENT="+encode(object{
		"provider": object{"mock": object{
			"npm": "@ai-sdk/openai-compatible", "options": object{"baseURL": m.URL, "apiKey": Key}, "models": object{"m1": object{}, "m2": object{}},
		}},
		"model": "mock/m1", "small_model": "mock/m1", "enabled_providers": []string{"mock"},
		"share": "disabled", "autoupdate": false, "lsp": false, "formatter": false,
	}))
}

// Qwen is the settings that make a real Qwen Code the default agent. It offers m1(openai), its default, and m2(openai).
// Run commands with it in the mode ask or full: left to itself, it has its model judge them.
func Qwen(tb testing.TB, m *Model) []string {
	model := func(id string) object {
		return object{"id": id, "name": id, "baseUrl": m.URL, "envKey": "OPENAI_API_KEY"}
	}
	settings := write(tb, "settings.json", encode(object{
		"security": object{"auth": object{"selectedType": "openai"}}, "model": object{"name": "m1"},
		"modelProviders": object{"openai": []object{model("m1"), model("m2")}},
		"general":        object{"enableAutoUpdate": false}, "ui": object{"enableFollowupSuggestions": false},
		"memory": object{"enableManagedAutoMemory": false, "enableManagedAutoDream": false},
	}))
	return append(Offline(tb), "AGENT_PROTOCOL=qwen", "QWEN_CODE_BIN="+filepath.Join(testkit.NPM(tb, "@qwen-code/qwen-code@0.24.4"), "qwen"),
		"QWEN_CODE_SYSTEM_DEFAULTS_PATH="+settings, "OPENAI_API_KEY="+Key, "OPENAI_BASE_URL="+m.URL,
		"QWEN_USAGE_STATISTICS_ENABLED=0", "QWEN_TELEMETRY_ENABLED=0", "QWEN_CODE_DISABLE_PRECONNECT=1")
}

// Codex is the settings that make a real Codex the default agent, on the model m1.
func Codex(tb testing.TB, m *Model) []string {
	settings := write(tb, "config.toml", fmt.Sprintf(`model = "m1"
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", trace_exporter = "none", metrics_exporter = "none" }
features = { plugins = false, remote_plugin = false, apps = false, remote_models = false }
model_providers.mock = { name = "mock", base_url = %q, env_key = "CODEX_MOCK_KEY", wire_api = "responses" }
`, m.URL))
	bin := testkit.NPM(tb, "@agentclientprotocol/codex-acp@2.14.1")
	return append(Offline(tb), "AGENT_PROTOCOL=codex", "CODEX_ACP_BIN="+filepath.Join(bin, "codex-acp"),
		"CODEX_HOME="+filepath.Dir(settings), "MODEL_PROVIDER=mock", "CODEX_MOCK_KEY="+Key)
}

// BareOpenClaw is the settings for a real OpenClaw that has no model yet.
func BareOpenClaw(tb testing.TB) []string {
	return append(Offline(tb), "AGENT_PROTOCOL=openclaw", "OPENCLAW_BIN="+filepath.Join(testkit.NPM(tb, "openclaw@2026.9.6"), "openclaw"),
		"OPENCLAW_NO_AUTO_UPDATE=1", "OPENCLAW_OFFLINE=1", "OPENCLAW_DISABLE_BONJOUR=1")
}

// Bailian is the settings that have a bare agent provisioned, with the model in Bailian's place.
func (m *Model) Bailian(id string) []string {
	return []string{"QWEN_AUDIO_AGENT_BACKEND_MODEL=" + id, "DASHSCOPE_API_KEY=" + Key, "QWEN_AUDIO_AGENT_BAILIAN_BASE_URL=" + m.URL}
}

// World is a new user's, with these "KEY=value" settings, for tests that run no binary. Of two with one key, the later counts.
func World(tb testing.TB, env ...string) backend.World {
	home := tb.TempDir()
	data := filepath.Join(home, "data")
	w := backend.World{
		Settings: config.Values{}, Dirs: config.Dirs{Runtime: data, Data: data},
		Environment: map[string]string{"HOME": home, "TMPDIR": home, "PATH": os.Getenv("PATH"), "LANG": "en_US.UTF-8"},
	}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		w.Settings[name], w.Environment[name] = value, value
	}
	return w
}

func encode(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func write(tb testing.TB, name, content string) (path string) {
	path = filepath.Join(tb.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}
