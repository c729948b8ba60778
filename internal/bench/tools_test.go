//go:build bench

package bench

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/scripted"
	"qwenaudio/internal/testkit/toolservers"
	"qwenaudio/session/tools"
	"qwenaudio/session/tools/external"
)

func (s series) printFine(name string) {
	fmt.Printf("%-46s median %5.2f ms   p95 %5.2f ms   n=%d\n", name, s.percentile(0.5).Seconds()*1000, s.percentile(0.95).Seconds()*1000, len(s))
}

// largeAPI writes a 2 MiB document, and returns the path of a config that enables one of its operations.
func largeAPI(t *testing.T, baseURL string) string {
	var document strings.Builder
	document.WriteString("openapi: 3.0.3\npaths:\n")
	for i := 0; document.Len() < 2<<20; i++ {
		fmt.Fprintf(&document, `  /things%d/{id}:
    get:
      operationId: get%[1]d
      description: Returns one thing of kind %[1]d, with all that is known of its owner, its parts and its history.
      parameters:
        - {name: id, in: path, required: true, description: The thing's id., schema: {type: string}}
        - {name: fields, in: query, description: What to return., schema: {type: array, items: {enum: [owner, parts, history]}}}
      responses:
        "200":
          description: The thing.
          content: {application/json: {schema: {type: object, properties: {id: {type: string}, owner: {type: string}}}}}
`, i)
	}
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "api.yaml"), []byte(document.String()), 0o600))
	path := filepath.Join(dir, "openapi.json")
	must(t, os.WriteFile(path, fmt.Appendf(nil,
		`{"version":1,"apis":{"big":{"enabled":true,"document":"api.yaml","baseUrl":%q,"operations":{"get7":{"enabled":true,"readOnly":true}}}}}`, baseURL), 0o600))
	return path
}

func answerAtOnce(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"id":"1"}`) }

// TestToolCall times whole calls of servers that do next to nothing, so our own cost is less than each figure.
func TestToolCall(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(answerAtOnce))
	defer service.Close()
	dir := t.TempDir()
	world := external.World{
		Settings:    config.Values{config.MCPConfig.Name: filepath.Join(dir, "mcp.json"), config.OpenAPIConfig.Name: largeAPI(t, service.URL)},
		Environment: map[string]string{"PATH": strings.TrimPrefix(toolservers.Path(t), "PATH=")},
	}
	must(t, os.WriteFile(world.Settings.Get(config.MCPConfig), []byte(
		`{"version":1,"servers":{"all":{"enabled":true,"command":"mcp-server-everything","tools":{"echo":{"enabled":true,"readOnly":true}}}}}`), 0o600))
	pool := external.NewPool(config.Dirs{Runtime: dir}, slog.New(slog.DiscardHandler))
	defer pool.Close()
	testkit.Eventually(t, "both servers", func() bool { return len(pool.Tools(t.Context(), world)) == 2 })
	set := pool.Tools(t.Context(), world)

	measure := func(name string, do func()) {
		var costs series
		for range trials(500) {
			began := time.Now()
			do()
			costs = append(costs, time.Since(began))
		}
		costs.printFine(name)
	}
	call := func(tool, arguments string) func() {
		return func() {
			if result := set.Find(tool).Do(t.Context(), tools.NewCall(arguments)); result.Problem != "" {
				t.Fatal(result.Problem)
			}
		}
	}
	measure("MCP tool call, with the server's own time", call("mcp__all__echo", `{"message":"hello"}`))
	measure("OpenAPI tool call, with the server's own time", call("openapi__big__get7", `{"id":"1","fields":["owner"]}`))
	measure("reading the tool configs before a turn", func() { pool.Tools(t.Context(), world) })
}

// TestToolCallInATurn also counts the conversation's share: the events, the journal, and the model's next request.
func TestToolCallInATurn(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(answerAtOnce))
	defer service.Close()
	moments := make(chan time.Time, 2)
	now := func(http.ResponseWriter, *http.Request) { moments <- time.Now() }
	var replies []scripted.Reply
	const warmUp = 1
	turns := warmUp + trials(50)
	for range turns {
		replies = append(replies, scripted.Steps(now, scripted.Call("c", "openapi__big__get7", `{"id":"1"}`)), scripted.Steps(now, scripted.Say("Done.")))
	}
	home := testkit.NewHome(t, append(scripted.NewLLM(t, replies...).Env(), config.OpenAPIConfig.Name+"="+largeAPI(t, service.URL))...)
	home.Run("tools") // so that the first turn knows the tool
	var costs series
	for range turns {
		if events := home.Run("ask", "--json", "Look it up"); strings.Contains(events, `"failed":true`) {
			t.Fatal(events)
		}
		called := <-moments
		costs = append(costs, (<-moments).Sub(called))
	}
	costs[warmUp:].printFine("model's tool call to its next request")
}

// TestFirstFrameWithALargeAPI alternates the two launches, so that both meet the same machine.
func TestFirstFrameWithALargeAPI(t *testing.T) {
	card := testkit.NewSoundCard(t, cardRate).Env()
	homes := []*testkit.Home{newHome(t, card), newHome(t, card, []string{config.OpenAPIConfig.Name + "=" + largeAPI(t, "http://127.0.0.1:9")})}
	delays := make([]series, len(homes))
	for range trials(repeats) {
		for i, home := range homes {
			screen := testkit.StartTerminal(t, home.Command())
			delays[i] = append(delays[i], screen.FirstFrame().Sub(screen.Started))
			screen.WaitFor(ready)
			screen.Tap(testkit.CtrlC)
			screen.Wait()
			home.StopGateway()
		}
	}
	delays[0].print("first frame, no OpenAPI document")
	delays[1].print("first frame, 2 MiB OpenAPI document")
}
