package transfer

import (
	"strings"
	"testing"

	"qwenaudio/session/tools/external/toolfile"
)

func scrubbed(e toolfile.Endpoint) (Server, *vault) {
	return home{secrets: known{"known-value"}}.portable(toolfile.Server{File: toolfile.File{Kind: toolfile.MCP}, Name: "s", Endpoint: e})
}

func args(words ...string) toolfile.Endpoint { return toolfile.Endpoint{Command: "c", Args: words} }

func TestEverySecretIsTakenOutAndCanBePutBack(t *testing.T) {
	for _, e := range []toolfile.Endpoint{
		{URL: "https://me:hunter2@h.test/mcp"},
		{URL: "https://h.test/mcp?k=hunter2&x=${X}"},
		{URL: "https://h.test/s/hunter2AbCdEfGhIjKlMnOp/mcp"},
		{URL: "https://h.test/12345678-1234-4234-8234-hunter2abcde/mcp"},
		{BaseURL: "https://h.test/known-value"},
		{Headers: map[string]string{"Authorization": "Bearer hunter2", "X-Any": "hunter2", "X-Mixed": "${USER}:hunter2"}},
		{Env: map[string]string{"ANYTHING": "hunter2", "DB": "pg://u:hunter2@${HOST}/db"}},
		{Command: "PASSWORD=hunter2"},
		args("--api-key", "hunter2"), args("--token=hunter2"), args("-p", "hunter2"), args("-u", "me:hunter2"),
		args("--header", "X-Any: hunter2"), args("--header=X-Any: hunter2"), args("-e", "ANY=hunter2"), args("pg://u:hun/ter2@hunter2@db/x"),
		args("-c", "serve --password hunter2"), args("--config", `{"apiKey":"hunter2"}`), args("Server=db;Password=hunter2;"),
		args("ghp_hunter2aaaaaaaaaaaaaaaaaaaaaaaaaaaaa"), args("${MCP_S_ARG}", "known-value"),
	} {
		public, v := scrubbed(e)
		shown := describe(public.Endpoint)
		if strings.Contains(shown, "hunter2") || strings.Contains(shown, "known-value") {
			t.Errorf("a secret is left in %s", shown)
		}
		if back := v.restore(public.Endpoint); !sameJSON(back, e) {
			t.Errorf("%s came back as %s", describe(e), describe(back))
		}
		if again, _ := scrubbed(public.Endpoint); !sameJSON(again, public) {
			t.Errorf("%s is not stable: %s", shown, describe(again.Endpoint))
		}
	}
}

func TestWhatIsNoSecretStays(t *testing.T) {
	for _, e := range []toolfile.Endpoint{
		{URL: "https://h.test/mcp?key=${KEY}", Headers: map[string]string{"Authorization": "Bearer ${A_LONG_NAME_OF_A_TOKEN_2}", "Accept": "application/json"}},
		{Command: "npx", Env: map[string]string{"DEBUG": "true", "DATA": "${HOME}/notes", "API_KEY": "${KEY}"}},
		args("-y", "@modelcontextprotocol/server-filesystem@2026.8.18", "/home/me/Documents"),
		args("run", "-i", "-e", "GITHUB_TOKEN", "ghcr.io/github/github-mcp-server", "--token", "${T}", "--no-auth", "--verbose"),
		args("keycloak-mcp", "--port=8080", "https://registry.test/@scope/name"),
	} {
		if public, _ := scrubbed(e); !sameJSON(public.Endpoint, e) {
			t.Errorf("%s became %s", describe(e), describe(public.Endpoint))
		}
	}
}
