package external_test

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"qwenaudio/internal/proc"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/toolservers"
	"qwenaudio/session/tools"
)

const everythingTools = `"connectTimeoutMs":30000,"tools":{
	"echo":{"enabled":true,"readOnly":true,"maxResultBytes":1024,"maxCallsPerTurn":3,"timeoutMs":30000},
	"get-sum":{"enabled":true,"timeoutMs":30000},
	"get-env":{"enabled":true,"readOnly":true,"timeoutMs":30000},
	"get-structured-content":{"enabled":true,"readOnly":true,"timeoutMs":30000},
	"trigger-long-running-operation":{"enabled":true,"readOnly":false,"approval":"required","timeoutMs":200},
	"get-tiny-image":{"enabled":false}}`

func useEverything(u *user) {
	u.t.Helper()
	u.call("mcp__all__echo", `{"message":"a <b> \u001b[31m你好"}`, `"status":"ok"`, `Echo: a <b> [31m你好`, tools.Untrusted)
	u.call("mcp__all__get_sum", `{"a":2,"b":40}`, "42")
	u.call("mcp__all__get_sum", `{"a":"two"}`, "frontend_mcp_tool_failed")
	u.call("mcp__all__get_sum", `{"a":`, "invalid_arguments")
	u.call("mcp__all__echo", `{"message":"`+strings.Repeat("长\\n", 9000)+`"}`, `"truncated":true`, "Echo: 长")
	if weather := u.call("mcp__all__get_structured_content", `{"location":"Chicago"}`); strings.Count(weather, "temperature") != 1 {
		u.t.Errorf("the weather is not there once: %s", weather)
	}
	u.call("mcp__all__trigger_long_running_operation", `{"duration":60,"steps":1}`, "did not answer within 200ms", "may have taken effect", `"retryable":false`)
	u.call("mcp__all__echo", `{"message":"still here"}`, "still here")

	if strings.Contains(u.turn(), "image") {
		u.t.Error("a tool that is off was offered")
	}
	// The server says that get-sum is read-only, but the config does not.
	if echo, sum := u.tool("mcp__all__echo"), u.tool("mcp__all__get_sum"); echo.Confirm != nil || sum.Confirm == nil || echo.MaxCallsPerTurn != 3 || sum.MaxCallsPerTurn != 2 {
		u.t.Errorf("policies: %+v, %+v", echo, sum)
	}
}

func (u *user) pid() int {
	written, _ := os.ReadFile(u.path("pid"))
	pid, err := strconv.Atoi(strings.TrimSpace(string(written)))
	if err != nil {
		u.t.Fatal(err)
	}
	return pid
}

func TestServerEverythingOverStdio(t *testing.T) {
	u := newUser(t, toolservers.Path(t), "MY_TOKEN=open&sesame", "DASHSCOPE_API_KEY=sk-not-for-tools")
	const server = `"all":{"enabled":true,"command":"sh","args":["-c","echo $$ >pid; echo Welcome; exec mcp-server-everything"],"env":{"GIVEN":"is ${MY_TOKEN}!"},`
	u.servers(server + everythingTools + `}`)
	useEverything(u)
	if env := u.call("mcp__all__get_env", "", "is [hidden]!"); strings.Contains(env, "DASHSCOPE") || strings.Contains(env, "MY_TOKEN") {
		t.Errorf("the server's environment: %s", env)
	}

	_ = syscall.Kill(u.pid(), syscall.SIGKILL)
	u.sees("all", "it ended (signal: killed)")
	u.call("mcp__all__get_sum", `{"a":1,"b":1}`, "is 2")
	u.sees("all", "")

	pid := u.pid()
	u.servers(server + `"connectTimeoutMs":30000,"tools":{"get-tiny-image":{"enabled":true},"gone":{"enabled":true}}}`)
	if got := u.turn(); got != "mcp__all__get_tiny_image" || u.pid() != pid || !u.pool.Warm() {
		t.Errorf("after an edit, process %d (was %d) offers %q", u.pid(), pid, got)
	}
	u.sees("all", `it offers no tool "gone"`)

	stale := u.tool("mcp__all__get_tiny_image")
	u.servers("")
	if got := u.turn(); got != "" || !strings.Contains(stale.Do(t.Context(), tools.NewCall("{}")).Problem, "config has changed") {
		t.Errorf("a server that was removed still runs tools, or offers %q", got)
	}
	testkit.Eventually(t, "the server to stop", func() bool { return !proc.Alive(pid) })
	u.keptNowhere("sesame")
}

func TestServerEverythingOverHTTP(t *testing.T) {
	u := newUser(t)
	server := toolservers.Everything(t)
	u.servers(`"all":{"enabled":true,"transport":{"type":"streamable-http","url":%q},`+everythingTools+`}`, server.URL)
	useEverything(u)

	// A restart loses the session, which neither a write nor a read should notice.
	server.Stop()
	server.Start()
	u.call("mcp__all__get_sum", `{"a":1,"b":2}`, "is 3")
	server.Stop()
	u.call("mcp__all__get_sum", `{"a":1,"b":2}`, "connection refused", `"retryable":true`)
	u.sees("all", "connection refused")
	server.Start()
	u.call("mcp__all__echo", `{"message":"back"}`, "Echo: back")
	server.Stop()
	server.Start()
	u.call("mcp__all__echo", `{"message":"again"}`, "Echo: again")
	u.sees("all", "")
}
