//go:build linux && bench

package chaos

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/scripted"
	"qwenaudio/internal/testkit/standin"
)

// A limit is a row of docs/limits.md that a command can meet.
type limit struct {
	name string
	// most is the greatest size that passes, and far is well over it.
	most, far int
	refusal   string
	try       func(m *machine, size int) *exec.Cmd
}

func letters(count int) string { return strings.Repeat("a b c d e ", count/10+1)[:count-1] + "z" }

func (m *machine) write(name, content string) string {
	path := filepath.Join(m.home.Dir, name)
	must(m.T, os.MkdirAll(filepath.Dir(path), 0o700))
	must(m.T, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// padded is content with line feeds up to size, or for a very large one a hole.
func (m *machine) padded(name, content string, size int) string {
	path := m.write(name, content+strings.Repeat("\n", max(0, min(size, 16<<20)-len(content))))
	must(m.T, os.Truncate(path, int64(size)))
	return path
}

func (m *machine) piping(input string, args ...string) *exec.Cmd {
	cmd := m.home.Command(args...)
	cmd.Stdin = strings.NewReader(input)
	return cmd
}

func each(count int, format string) (all []string) {
	for i := range count {
		all = append(all, fmt.Sprintf(format, i))
	}
	return all
}

func words(args ...string) func(*machine, int) *exec.Cmd {
	return func(m *machine, size int) *exec.Cmd { return m.home.Command(append(args, letters(size))...) }
}

func piped(args ...string) func(*machine, int) *exec.Cmd {
	return func(m *machine, size int) *exec.Cmd { return m.piping(letters(size), args...) }
}

func file(name, content string, args ...string) func(*machine, int) *exec.Cmd {
	return func(m *machine, size int) *exec.Cmd {
		m.padded(name, content, size)
		return m.home.Command(args...)
	}
}

func messageLimits() []limit {
	return []limit{
		{"a message", 100_000, 50e6, "100000 characters", piped("ask")},
		{"an objective", 100_000, 50e6, "100000 characters", piped("tasks", "add", "-")},
		{"a session id", 80, 100_000, "80 bytes", words("ask", "Hello", "--session")},
		{"an attachment", 8 << 20, 4 << 30, "8 MiB", file("big.txt", "text", "ask", "See @big.txt")},
		{"attachments together", 4 << 20, 8 << 20, "12 MiB", func(m *machine, size int) *exec.Cmd {
			return m.home.Command("ask", "@"+m.padded("a", "text", 8<<20), "@"+m.padded("b", "text", size))
		}},
		{"files in a message", 15, 1000, "16 parts", func(m *machine, count int) *exec.Cmd {
			for _, name := range each(count, "f%d") {
				m.write(name, "text")
			}
			return m.home.Command(append([]string{"ask", "See"}, each(count, "@f%d")...)...)
		}},
		{"a recording", 600, 3600, "600 seconds", func(m *machine, seconds int) *exec.Cmd {
			var wav bytes.Buffer
			second := standin.Tone(time.Second, testkit.SpeechRate)
			must(m.T, audio.WriteWAV(&wav, append(second, make([]int16, (seconds-1)*len(second))...), testkit.SpeechRate))
			return m.piping(wav.String(), "ask", "--audio", "-")
		}},
		{"a model's reply", 200_000, 20e6, "1 MiB", func(m *machine, size int) *exec.Cmd {
			model := scripted.NewLLM(m, scripted.Steps(scripted.Text(each(size/1000, "%04d"+letters(995)+" ")...), scripted.Finish("stop")))
			cmd := m.home.Command("ask", "Hello")
			cmd.Env = append(append(cmd.Env, model.Env()...), "QWEN_AUDIO_REALTIME_PROVIDER=local")
			return cmd
		}},
	}
}

func memoryLimits() []limit {
	return []limit{
		{"MEMORY.md", 7500, 120_000, "8000 characters", words("memory", "add")},
		{"USER.md", 5200, 120_000, "6000 characters", words("memory", "add", "user")},
		{"ASSISTANT.md", 2500, 120_000, "4000 characters", words("memory", "add", "assistant")},
		{"a document's file", 1 << 20, 4 << 30, "limit", file("data/MEMORY.md", "- a", "memory", "show", "memory")},
		{"the lists' file", 16 << 20, 4 << 30, "limit", file("data/frontend-notes.json", `{"version":1}`, "notes", "list")},
		{"an item", 100, 120_000, "100 characters", words("notes", "add", "Shop")},
		{"a list's name", 30, 120_000, "30 characters", func(m *machine, size int) *exec.Cmd { return m.home.Command("notes", "add", letters(size), "milk") }},
		{"items", 100, 50_000, "100 items", func(m *machine, count int) *exec.Cmd {
			return m.home.Command(append([]string{"notes", "add", "Shop"}, each(count, "item %d")...)...)
		}},
		{"a search", 4096, 120_000, "4096 bytes", words("conversations", "search")},
	}
}

func fileLimits() []limit {
	const api = `{"openapi":"3.0.0","paths":{"/x":{"post":{"operationId":"x","requestBody":{"content":{"application/json":{"schema":%s}}}}}}}`
	addAPI := []string{"tools", "add", "shop", "--openapi", "api.json", "--base-url", "http://127.0.0.1:9"}
	return []limit{
		{"config.env", 1 << 20, 4 << 30, "1 MiB", file("data/config.env", "PORT=1", "ask", "Hello")},
		{"a profile", 64 << 10, 4 << 30, "limit", file("data/agents/p.md", "Review.", "tasks", "add", "--agent", "p", "x")},
		{"an export", 4 << 20, 4 << 30, "4 MiB", file("e.json", `{"format":"qwenaudio-settings","version":1,"sections":{"settings":{"PORT":"1"}}}`, "config", "import", "--yes", "e.json")},
		{"an export's depth", 0, 1e6, "depth", func(m *machine, depth int) *exec.Cmd {
			return m.home.Command("config", "import", "--yes", m.write("e.json", `{"format":"qwenaudio-settings","version":1,"sections":`+strings.Repeat("[", depth)+"{}"+strings.Repeat("]", depth)+"}"))
		}},
		{"an OpenAPI document", 4 << 20, 4 << 30, "limit", file("api.json", fmt.Sprintf(api, "{}"), addAPI...)},
		{"an OpenAPI document's depth", 10, 200_000, "depth", func(m *machine, depth int) *exec.Cmd {
			m.write("api.json", fmt.Sprintf(api, strings.Repeat(`{"items":`, depth)+"{}"+strings.Repeat("}", depth)))
			return m.home.Command(addAPI...)
		}},
		{"a tool's arguments", 0, 100e6, "1 MiB", func(m *machine, size int) *exec.Cmd {
			m.write("api.json", fmt.Sprintf(api, "{}"))
			_, _ = m.run(addAPI...)
			return m.piping(`{"body":"`+letters(size+1)+`"}`, "tools", "call", "shop", "x", "-")
		}},
	}
}

// mcpServer offers the tool t, with a schema and an answer of about these sizes.
func mcpServer(m *machine, asJSON bool, schema, answer int) string {
	server := mcp.NewServer(&mcp.Implementation{Name: "s"}, nil)
	server.AddTool(&mcp.Tool{Name: "t", InputSchema: map[string]any{"type": "object", "description": letters(schema)}},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: letters(answer)}}}, nil
		})
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{JSONResponse: asJSON}))
	m.Cleanup(site.Close)
	return fmt.Sprintf(`"url":%q`, site.URL)
}

// mcpScript is the same on standard input and output. Its argument is the size of the answer.
const mcpScript = `while read -r line; do
	id=$(echo "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
	[ "$id" ] && printf '{"jsonrpc":"2.0","id":%s,' "$id" && case $line in
	*'"initialize"'*) echo '"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s"}}}' ;;
	*tools/list*) echo '"result":{"tools":[{"name":"t","inputSchema":{}}]}}' ;;
	*tools/call*) printf '"result":{"content":[{"type":"text","text":"'; head -c "$1" /dev/zero | tr '\0' a; echo '"}]}}' ;;
	*) echo '"error":{"code":-32601,"message":"no such method"}}' ;;
	esac
done`

// callTool lists count servers of this kind, and calls the first.
func (m *machine) callTool(count int, entry string) *exec.Cmd {
	m.write("data/mcp.json", `{"version":1,"servers":{`+strings.Join(each(count, `"s%d":{"enabled":true,`+entry+`}`), ",")+`}}`)
	return m.home.Command("tools", "call", "s0", "t")
}

func toolLimits() []limit {
	const message = 16<<20 - 200
	return []limit{
		{"servers", 8, 5000, "at most 8", func(m *machine, count int) *exec.Cmd { return m.callTool(count, mcpServer(m, true, 1, 1)) }},
		{"tools that are on", 64, 20_000, "at most 64", func(m *machine, count int) *exec.Cmd {
			return m.callTool(1, mcpServer(m, true, 1, 1)+`,"tools":{`+strings.Join(each(count, `"t%d":{"enabled":true}`), ",")+"}")
		}},
		{"a schema", 16<<10 - 100, 8 << 20, "16 KiB", func(m *machine, size int) *exec.Cmd { return m.callTool(1, mcpServer(m, true, size, 1)) }},
		{"an MCP answer in JSON", message, 40 << 20, "16 MiB", func(m *machine, size int) *exec.Cmd { return m.callTool(1, mcpServer(m, true, 1, size)) }},
		{"an MCP answer in a stream", message, 40 << 20, "16 MiB", func(m *machine, size int) *exec.Cmd { return m.callTool(1, mcpServer(m, false, 1, size)) }},
		{"an MCP answer from a command", message, 4 << 30, "16 MiB", func(m *machine, size int) *exec.Cmd {
			return m.callTool(1, fmt.Sprintf(`"command":"sh","args":[%q,"%d"]`, m.write("server.sh", mcpScript), size))
		}},
	}
}

func deviceLimits() []limit {
	return []limit{
		{"a device's name", 64, 100_000, "64 characters", func(m *machine, size int) *exec.Cmd {
			m.home.Serve(nil)
			return m.home.Command("gateway", "pair", "--name", letters(size))
		}},
		{"paired devices", 100, 101, "100 are paired", func(m *machine, count int) *exec.Cmd {
			m.home.Serve(nil)
			for range count - 1 {
				_, _ = m.run("gateway", "pair") // after a failure, the limit would not be met
			}
			return m.home.Command("gateway", "pair")
		}},
	}
}

func TestLimitsHoldAndRefuseCheaply(t *testing.T) {
	for _, l := range slices.Concat(messageLimits(), memoryLimits(), fileLimits(), toolLimits(), deviceLimits()) {
		t.Run(l.name, func(t *testing.T) {
			for _, size := range []int{l.far, l.most} {
				if size == 0 {
					continue
				}
				m := newMachine(t)
				cmd := l.try(m, size)
				_, err := m.try(cmd)
				cost := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
				t.Logf("%d: %v of CPU: %.200v", size, cost.Round(time.Millisecond), err)
				if size == l.most && err != nil || size == l.far && (err == nil || !strings.Contains(err.Error(), l.refusal) || len(err.Error()) > 400) {
					t.Errorf("at %d, want it to pass, or to be refused briefly with %q", size, l.refusal)
				}
			}
		})
	}
}

// A port is that of a gateway which trusts this machine.
type port struct {
	*testing.T
	origin string
}

func (p port) post(status int, words, path, body string) {
	p.Helper()
	response, err := http.Post(p.origin+path, "application/json", strings.NewReader(body))
	must(p.T, err)
	defer response.Body.Close()
	if said, _ := io.ReadAll(response.Body); response.StatusCode != status || !bytes.Contains(said, []byte(words)) {
		p.Errorf("got %s, %.200s; want %d, %q", response.Status, said, status, words)
	}
}

// send writes frames of this size, and then waits for a sign that they were read.
func (p port) send(count, size int, start string) error {
	socket, _, err := websocket.Dial(p.Context(), p.origin+api.RealtimePath, nil) //nolint:bodyclose // Dial does
	must(p.T, err)
	defer func() { _ = socket.CloseNow() }()
	frame := []byte(start + strings.Repeat(" ", size-len(start)))
	for _, frame := range append(slices.Repeat([][]byte{frame}, count), []byte(`{"type":"connect","textOnly":true}`)) {
		_ = socket.Write(p.Context(), websocket.MessageText, frame) // the read tells why
	}
	for frame = nil; err == nil && !bytes.Contains(frame, []byte(api.VoiceReady)); {
		_, frame, err = socket.Read(p.Context())
	}
	return err
}

// wantPace sends 32 MiB more than a socket may send at once.
func wantPace(count, size int, start string) func(port) {
	return func(p port) {
		began := time.Now()
		if err := p.send(count, size, start); err != nil || time.Since(began) < 4*time.Second {
			p.Errorf("it was read in %v (%v)", time.Since(began), err)
		}
	}
}

// wantHangUp sends the start of a request, and no more.
func wantHangUp(after time.Duration, start string) func(port) {
	return func(p port) {
		began := time.Now()
		conn, err := net.Dial("tcp", strings.TrimPrefix(p.origin, "http://"))
		must(p.T, err)
		defer conn.Close()
		must(p.T, conn.SetDeadline(began.Add(after+testkit.Patience)))
		fmt.Fprint(conn, start)
		if _, err := io.ReadAll(conn); err != nil || time.Since(began) < after {
			p.Errorf("it was open for %v (%v)", time.Since(began), err)
		}
	}
}

// The port's other limits are tried in package cli.
func TestLimitsOfThePort(t *testing.T) {
	const host = " HTTP/1.1\r\nHost: localhost\r\n"
	for name, try := range map[string]func(port){
		"a body for the assistant": func(p port) {
			const message = `"input":[{"role":"user","content":[{"type":"text","text":"Hello"}]}]}`
			p.post(200, "completed", "/api/agent/process", "{"+strings.Repeat(" ", 20<<20-1-len(message))+message)
			p.post(413, "limit", "/api/agent/process", "{"+strings.Repeat(" ", 20<<20)+message)
		},
		"holds": func(p port) {
			for _, hold := range each(64, `{"owner":"%d","ttlMs":999999}`) {
				p.post(200, `"ttlMs":300000`, api.InputPath+"/suspend", hold)
			}
			p.post(429, "64 owners", api.InputPath+"/suspend", `{"owner":"one more"}`)
		},
		"a frame": func(p port) {
			if most, over := p.send(1, 20<<20, "{}"), p.send(1, 20<<20+1, "{}"); most != nil || over == nil {
				p.Errorf("the largest gave %v, and a larger one %v", most, over)
			}
		},
		"small events":              wantPace(72*16, 2, "{}"),
		"padded events":             wantPace(72, 1<<20, "{}"),
		"frames that are no events": wantPace(72, 1<<20, "?"),
		"slow headers":              wantHangUp(10*time.Second, "GET "+api.InputPath+host),
		"a slow body":               wantHangUp(time.Minute, "POST "+api.TasksPath+host+"Content-Length: 9\r\n\r\n{"),
		"an idle connection":        wantHangUp(time.Minute, "GET "+api.InputPath+host+"\r\n"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			try(port{t, newMachine(t).home.Serve(nil, "--trust-loopback")})
		})
	}
}
