package external_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"qwenaudio/internal/testkit"
	"qwenaudio/session/tools"
)

// newMCP serves tools that echo their arguments. before may take a request over, and then returns false.
func newMCP(t *testing.T, before func(w http.ResponseWriter, r *http.Request, body string) bool, names ...string) string {
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	for _, name := range names {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: map[string]any{"type": "object"}}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(r.Params.Arguments)}}}, nil
		})
	}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); before == nil || before(w, r, string(body)) {
			handler.ServeHTTP(w, r)
		}
	})
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

const saveTool = `"tools":{"save":{"enabled":true}}`

func TestBrokenServersAreShownAndSpareTheOthers(t *testing.T) {
	u := newUser(t, "KEY=hunter2hunter2")
	refusing := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	u.write("openapi.json", "{\n\"version\": 1,\n}")
	u.servers(strings.ReplaceAll(`
		"good":{"enabled":true,"url":%q,@},
		"mute":{"enabled":true,"command":"sleep","args":["600"],"connectTimeoutMs":300,@},
		"absent":{"enabled":true,"command":"no-such-program",@},
		"crash":{"enabled":true,"command":"sh","args":["-c","printf 'bad \\033[2Jkey %%s' $0 >&2; exit 3","${KEY}"],@},
		"locked":{"enabled":true,"url":"%s/${KEY}",@},
		"unset":{"enabled":true,"url":"${NOWHERE}",@},
		"off":{"enabled":false,"url":"${NOWHERE}",@}`, "@", saveTool), newMCP(t, nil, "save"), refusing)
	u.call("mcp__good__save", "", `"status":"ok"`)
	u.sees("mute", "did not answer within 300ms")
	u.sees("absent", `"no-such-program" is not on the PATH`)
	u.sees("crash", "it ended (exit status 3) after saying: bad [2Jkey [hidden]")
	u.sees("locked", "Unauthorized")
	u.sees("unset", "NOWHERE is not set")
	u.sees("openapi.json", "line 3 is not valid JSON")
	if got := u.turn(); got != "mcp__good__save" {
		t.Errorf("offered %q", got)
	}
	u.keptNowhere("hunter2")
}

func TestASlowServerIsWaitedForOnceAndThenKnown(t *testing.T) {
	u := newUser(t)
	var slow atomic.Bool
	slow.Store(true)
	url := newMCP(t, func(_ http.ResponseWriter, r *http.Request, _ string) bool {
		testkit.Eventually(t, "leave to answer", func() bool { return !slow.Load() || r.Context().Err() != nil })
		return r.Context().Err() == nil
	}, "save")
	u.servers(`"slow":{"enabled":true,"url":%q,"connectTimeoutMs":30000,`+saveTool+`}`, url)
	if got := u.turn(); got != "" || !u.pool.Warm() {
		t.Errorf("offered %q; warm: %v", got, u.pool.Warm())
	}
	u.sees("slow", "slow to start")

	u.told = nil
	u.restart()
	if got := u.turn(); got != "" || u.told != nil {
		t.Errorf("the next gateway offered %q, or waited and said %v", got, u.told)
	}
	slow.Store(false)
	u.tool("mcp__slow__save")

	slow.Store(true)
	u.restart()
	if got := u.turn(); got != "mcp__slow__save" {
		t.Errorf("a cold gateway offered %q", got)
	}
	slow.Store(false)
	u.call("mcp__slow__save", `{"n":1}`, `{\"n\":1}`)

	slow.Store(true)
	u.servers(`"slow":{"enabled":true,"url":"%s/other","connectTimeoutMs":100,`+saveTool+`}`, url)
	if got := u.turn(); got != "" {
		t.Errorf("another config was offered the old one's %q", got)
	}
	slow.Store(false)
}

func TestAnMCPWriteIsNeverSentTwice(t *testing.T) {
	for name, fault := range map[string]func(http.ResponseWriter, *http.Request){
		"hangs up":      func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"is busy":       func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"forgets":       http.NotFound,
		"redirects":     func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/", http.StatusTemporaryRedirect) },
		"ends a stream": func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Type", "text/event-stream") },
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			var calls atomic.Int32
			u.servers(`"s":{"enabled":true,"url":%q,"headers":{"Idempotency-Key":"1"},`+saveTool+`}`, newMCP(t, func(w http.ResponseWriter, r *http.Request, body string) bool {
				first := strings.Contains(body, "tools/call") && calls.Add(1) == 1
				if first {
					fault(w, r)
				}
				return !first
			}, "save"))
			u.call("mcp__s__save", "{}", "external_tool_unavailable", "may have taken effect")
			if calls.Load() != 1 {
				t.Errorf("the server got %d calls", calls.Load())
			}
			u.call("mcp__s__save", "{}", `"status":"ok"`)
		})
	}
}

func TestAnEditLetsACallInProgressFinish(t *testing.T) {
	u := newUser(t)
	u.servers(`"s":{"enabled":true,"url":%q,`+saveTool+`}`, newMCP(t, func(_ http.ResponseWriter, _ *http.Request, body string) bool {
		if strings.Contains(body, "tools/call") {
			u.write("mcp.json", "")
			u.turn()
		}
		return true
	}, "save"))
	u.call("mcp__s__save", "{}", `"status":"ok"`)
}

func TestTheQuestionShowsExactlyWhatIsSent(t *testing.T) {
	u := newUser(t)
	long := strings.Repeat("x", 70)
	u.servers(`"s":{"enabled":true,"url":%q,"tools":{"a.b":{"enabled":true},"a-b":{"enabled":true},%q:{"enabled":true}}}`, newMCP(t, nil, "a.b", "a-b", long), long)
	const arguments = `{"to":"me","id":12345678901234567890,"to":"you\u202e\u200b <é>"}`
	question := u.tool("mcp__s__a_b").Confirm(tools.NewCall(arguments))
	if want := "{\n  \"id\": 12345678901234567890,\n  \"to\": \"you\\u202e\\u200b <é>\"\n}"; question.Summary != want || question.Subject != "s a-b" {
		t.Errorf("asked %+v", question)
	}
	if sent := u.call("mcp__s__a_b", arguments, "12345678901234567890", "you"); strings.Contains(sent, `\"me\"`) {
		t.Errorf("sent %s", sent)
	}
	u.sees("s", "a.b would have the same name as another tool")
	if names := strings.Fields(u.turn()); len(names) != 2 || len(names[1]) != 64 {
		t.Errorf("offered %q", names)
	}
}

func TestAnAPIsAnswersAndFaults(t *testing.T) {
	u := newUser(t, "TOKEN=swordfish-1")
	var faults atomic.Int32
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Query().Get("do") {
		case "echo":
			_, _ = io.WriteString(w, `{"id": 12345678901234567890, "you": "`+r.Header.Get("Authorization")+`"}`)
		case "much":
			_, _ = io.WriteString(w, `["`+strings.Repeat("a", 1<<20)+`"]`)
		case "gbk":
			w.Header().Set("Content-Type", "text/plain; charset=gbk")
			_, _ = io.WriteString(w, "\xc4\xe3\xba\xc3")
		case "picture":
			_, _ = io.WriteString(w, "\x89PNG\r\n\x1a\n")
		case "busy":
			http.Error(w, "later", http.StatusServiceUnavailable)
		case "redirect":
			http.Redirect(w, r, "/it?do=echo", http.StatusTemporaryRedirect)
		case "hang up":
			faults.Add(1)
			panic(http.ErrAbortHandler)
		}
	})
	u.write("api.yaml", `{openapi: 3.0.3, servers: [{url: %q}], paths: {/it: {parameters: [{name: do, in: query}],
		get: {operationId: read}, head: {operationId: poke}, delete: {operationId: drop},
		put: {operationId: put, parameters: [{name: X-Org, in: header, required: true}]}}}}`, url)
	u.write("openapi.json", `{"version":1,"apis":{"a":{"enabled":true,"document":"api.yaml","headers":{"authorization":"Bearer ${TOKEN}"},"operations":{
		"read":{"enabled":true,"readOnly":true},"poke":{"enabled":true},"drop":{"enabled":true,"readOnly":true},"put":{"enabled":true}}}}}`)
	u.restart()
	u.call("openapi__a__read", `{"do":"echo"}`, `"http_status":200`, `"structured_content":{"id":12345678901234567890,"you":"[hidden]"}`)
	u.call("openapi__a__read", `{"do":"much"}`, `"status":"ok"`, `"truncated":true`)
	u.call("openapi__a__read", `{"do":"gbk"}`, "你好")
	u.call("openapi__a__read", `{"do":"picture"}`, "not text but image/png")
	u.call("openapi__a__read", `{"do":"busy"}`, "frontend_openapi_request_failed", `"retryable":true`)
	u.call("openapi__a__read", `{"do":"redirect"}`, `"http_status":307`)
	u.call("openapi__a__read", `{"undo":1}`, "invalid_arguments")
	u.sees("a", "put cannot be used: it needs the header X-Org")
	if u.tool("openapi__a__drop").Confirm == nil {
		t.Error("a DELETE was taken for read-only")
	}
	// net/http would send a HEAD again on the connection that the reads left open.
	u.call("openapi__a__poke", `{"do":"hang up"}`, "may have taken effect")
	u.call("openapi__a__drop", `{"do":"hang up"}`, "may have taken effect")
	if faults.Load() != 2 {
		t.Errorf("two writes arrived %d times", faults.Load())
	}

	u.write("api.yaml", `{openapi: 3.1.0, servers: [{url: %q}], paths: {/it: {post: {operationId: read}}}}`, url)
	if u.tool("openapi__a__read").Confirm == nil {
		t.Error("the edited document did not apply")
	}
	u.keptNowhere("swordfish")
}
