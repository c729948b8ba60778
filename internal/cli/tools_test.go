package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/scripted"
	"qwenaudio/internal/testkit/toolservers"
)

func wantParts(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(got), " "), part) {
			t.Errorf("no %q in:\n%.2000s", part, got)
		}
	}
}

// patient gives servers the longest time to start, since a test machine may be busy.
func patient(t *testing.T, home *testkit.Home) {
	content, _ := os.ReadFile(dataFile(home, "mcp.json"))
	writeData(t, home, "mcp.json", strings.Replace(string(content), `"transport"`, `"connectTimeoutMs": 30000, "transport"`, 1))
}

func TestAToolThatWritesIsRefusedOrApprovedOverHTTP(t *testing.T) {
	t.Parallel()
	const arguments = `{"content":"milk","path":"list.txt"}`
	llm := scripted.NewLLM(t,
		scripted.Call("c1", "mcp__files__write_file", arguments), scripted.Say("Then I will not."),
		scripted.Call("c2", "mcp__files__write_file", arguments), scripted.Say("Written."),
		scripted.Call("c3", "mcp__files__read_text_file", `{"path":"list.txt"}`), scripted.Say("It says milk."))
	home := testkit.NewHome(t, append(llm.Env(), toolservers.Path(t))...)
	if err := os.Mkdir(filepath.Join(home.Dir, "notes"), 0o700); err != nil {
		t.Fatal(err)
	}
	wantParts(t, home.Run("tools", "add", "files", "--", "mcp-server-filesystem", "notes"), "files (mcp): 0 of", "write_file off", dataFile(home, "mcp.json"))
	patient(t, home)
	home.Run("tools", "enable", "files", "write_file")
	home.Run("tools", "enable", "files", "read_text_file", "--read-only")
	wantParts(t, home.Run("tools"), "2 of", "write_file on, asks first", "read_text_file on, read-only")

	list := filepath.Join(home.Dir, "notes", "list.txt")
	for _, decision := range []api.Decision{api.Reject, api.Once} {
		asked := make(chan outcome, 1)
		go func() { asked <- run(home.Command("ask", "--json", "Note down milk")) }()
		var pending []api.Authorization
		testkit.Eventually(t, "the question", func() bool {
			if pid(t, home) != 0 {
				pending, _ = private(home).Permissions(t.Context())
			}
			return len(pending) > 0
		})
		if _, err := os.Stat(list); err == nil {
			t.Fatal("the file was written with no yes")
		}
		if want := "{\n  \"content\": \"milk\",\n  \"path\": \"list.txt\"\n}"; pending[0].Summary != want {
			t.Errorf("asked %+v", pending[0])
		}
		if _, err := private(home).Decide(t.Context(), pending[0].ID, decision); err != nil {
			t.Fatal(err)
		}
		wantParts(t, (<-asked).out, string(api.PermissionRequested), string(api.ToolDone))
	}
	home.StopGateway()
	wantParts(t, home.Run("ask", "What is on my list?"), "It says milk.")

	requests := llm.Requests()
	for i, want := range map[int]string{1: "refused", 3: "Successfully wrote", 5: `"text":"milk"`} {
		wantParts(t, strings.Join(requests[i].Transcript(), "\n"), want)
	}
	home.Run("tools", "disable", "files", "write_file")
	home.Run("ask", "And now?")
	if offered, _ := json.Marshal(llm.Requests()[6].Tools); strings.Contains(string(offered), "write_file") || !strings.Contains(string(offered), "read_text_file") {
		t.Errorf("after the edit, the model is offered %s", offered)
	}
}

func TestARealAPIIsAddedEnabledAndCalled(t *testing.T) {
	t.Parallel()
	service, document := toolservers.OpenCode(t)
	llm := scripted.NewLLM(t, scripted.Call("c1", "openapi__code__session_list", `{"search":"a & b"}`), scripted.Say("There is one."))
	home := testkit.NewHome(t, llm.Env()...)
	run(home.Command("tools", "add", "code", "--openapi", document)).expect(t, 1, "--base-url")
	home.Run("tools", "add", "code", "--openapi", document, "--base-url", service.URL)
	home.Run("tools", "enable", "code", "session.list", "session.get", "session.create")
	content, _ := os.ReadFile(dataFile(home, "openapi.json"))
	writeData(t, home, "openapi.json", strings.ReplaceAll(string(content), `"readOnly"`, `"timeoutMs": 30000, "readOnly"`))
	home.Run("tools", "enable", "code", "session.list", "--read-only")
	run(home.Command("tools", "enable", "code", "session.create", "--read-only")).expect(t, 1, "only GET and HEAD")
	wantParts(t, home.Run("tools", "list", "code", "session.create"), "on, asks first", `"title"`)

	var created struct {
		Session struct{ ID string } `json:"structured_content"`
	}
	if err := json.Unmarshal([]byte(home.Run("tools", "call", "code", "session.create", `{"body":{"title":"a & b"}}`)), &created); err != nil {
		t.Fatal(err)
	}
	wantParts(t, home.Run("tools", "call", "code", "session.get", fmt.Sprintf(`{"sessionID":%q}`, created.Session.ID)), `"http_status":200`)
	run(home.Command("tools", "call", "code", "session.get", `{"sessionID":"ses_none"}`)).expect(t, 1, "HTTP 404")

	home.Run("ask", "Which sessions are there?")
	wantParts(t, strings.Join(llm.Requests()[1].Transcript(), "\n"), created.Session.ID, "Untrusted")
}

func TestAProfileBringsItsAssistantAndTools(t *testing.T) {
	t.Parallel()
	bundle := t.TempDir()
	write := func(name, content string) {
		if err := os.WriteFile(filepath.Join(bundle, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("me.md", "You are the ship's computer.")
	write("servers.json", `{"version":1,"servers":{"bridge":{"enabled":true,"url":"${BRIDGE}","tools":{"scan":{"enabled":true}}}}}`)
	write("profile.json", "\ufeff"+`{"version":1,"name":"Ship","assistant":"me.md","toolSources":{"mcp":"./servers.json"}}`)
	llm := scripted.NewLLM(t, scripted.Say("Working."))
	home := testkit.NewHome(t, append(llm.Env(), "QWEN_AUDIO_FRONTEND_PROFILE="+filepath.Join(bundle, "profile.json"))...)
	run(home.Command("ask", "Status?")).expect(t, 0, "bridge: BRIDGE is not set")
	wantParts(t, llm.Requests()[0].Messages[0].Content, "ship's computer")
	if listed := run(home.Command("tools", "--json")); listed.code != 1 || !strings.Contains(listed.out, `"problem":"BRIDGE is not set`) {
		t.Errorf("listed %+v", listed)
	}
	overridden := run(with(home.Command("tools"), "QWEN_AUDIO_FRONTEND_MCP_CONFIG=other.json"))
	overridden.expect(t, 0, "other.json, which is not there")
	wantParts(t, overridden.out, "No MCP server")

	home.Run("tools", "disable", "bridge")
	wantParts(t, home.Run("tools"), "bridge (mcp): off")
	home.Run("tools", "rm", "bridge")
	run(home.Command("tools", "enable", "bridge")).expect(t, 1, `there is no server "bridge"`)

	if err := os.Symlink(dataFile(home, "config.env"), filepath.Join(bundle, "link.md")); err != nil {
		t.Fatal(err)
	}
	for part, complaint := range map[string]string{
		`"assistant":"link.md"`: "a file inside", `"assistant":"/me.md"`: "relative path", `"assistant":"gone.md"`: "a file inside",
		`"tools":{}`: `unknown field "tools"`, `"description":""`: "names none of",
	} {
		write("profile.json", `{"version":1,"name":"Ship",`+part+`}`)
		run(home.Command("tools")).expect(t, 1, complaint)
	}
}

func TestWrongCallsOfTools(t *testing.T) {
	home := testkit.NewHome(t)
	run(home.Command("tools", "add", "Files", "--", "true")).expect(t, 2, "small letter")
	run(home.Command("tools", "add", "files")).expect(t, 2, "give one of these")
	run(home.Command("tools", "add", "files", "--header", "A: b", "--", "true")).expect(t, 2, "go with a command")
	run(home.Command("tools", "call", "files")).expect(t, 2, "give a server, a tool")
	run(home.Command("tools", "add", "files", "--", "false")).expect(t, 1, "was not added: it ended (exit status 1)")
	if _, err := os.Stat(dataFile(home, "mcp.json")); err == nil {
		t.Error("a server that does not work was saved")
	}
}
