//go:build bench

package bench

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/coder/websocket"

	"qwenaudio/internal/api"
	"qwenaudio/internal/proc"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
	"qwenaudio/internal/testkit/standin"
)

// An edition is ours or the Node edition, with a home, a voice service and an agent of its own.
type edition struct {
	name          string
	help, gateway func() *exec.Cmd
	service       *standin.Server
	origin        string
	header        http.Header

	helps, launches series
	memory          []footprint
}

func newEdition(t *testing.T, name string) (*edition, *testkit.Home) {
	port, token := freePort(t), rand.Text()
	e := &edition{
		name: name, origin: "http://127.0.0.1:" + port, header: http.Header{"Authorization": {"Bearer " + token}},
		service: standin.Start(t, standin.Options{Dialect: standin.Audio, AllowViolations: true}),
	}
	return e, testkit.NewHome(t, slices.Concat(e.service.Env(), agents.Scripted(t), []string{
		"HOST=127.0.0.1", "PORT=" + port, "QWEN_AUDIO_GATEWAY_ACCESS_TOKEN=" + token, "QWEN_AUDIO_LOG_CONSOLE=0",
		"QWEN_AUDIO_REALTIME_MODEL=qwen-audio-3.0-realtime-plus", // the newest that both know
		"HTTPS_PROXY=http://127.0.0.1:9", "QWEN_AUDIO_MEMORY_BASE_URL=http://127.0.0.1:9",
	})...)
}

func ourEdition(t *testing.T) *edition {
	e, home := newEdition(t, "qwenaudio")
	e.help = func() *exec.Cmd { return home.Command("--help") }
	e.gateway = func() *exec.Cmd { return home.Command("gateway") }
	return e
}

// nodeEdition runs its server directly, which spares it the second Node process of its launcher.
func nodeEdition(t *testing.T) *edition {
	e, home := newEdition(t, "Node edition")
	root := filepath.Join(testkit.NPM(t, "qwen-audio-agent@1.11.0"), "..", "qwen-audio-agent")
	node := filepath.Join(testkit.Node(t), "node")
	script := func(path string, args ...string) *exec.Cmd {
		cmd := home.Command()
		cmd.Path, cmd.Args = node, append([]string{node, filepath.Join(root, path)}, args...)
		return cmd
	}
	e.help = func() *exec.Cmd { return script("cli/bin/qwenaudio.mjs", "--help") }
	e.gateway = func() *exec.Cmd { return script("server/src/index.mjs") }
	return e
}

// TestBesideTheNodeEdition takes turns between the two, after a try of each that fills the home and the disk's cache.
func TestBesideTheNodeEdition(t *testing.T) {
	install(t)
	editions := []*edition{ourEdition(t), nodeEdition(t)}
	for try := range 1 + trials(repeats) {
		for _, e := range editions {
			e.helps = append(e.helps, timed(func() { must(t, e.help().Run()) }))
			e.serve(t, try%4 == 1)
		}
	}
	for _, e := range editions {
		e.helps[1:].print(e.name + ": --help")
		e.launches[1:].print(e.name + ": gateway launch to healthy")
		report(e.name+": gateway memory after a task", "median %v   n=%d", e.usualMemory(), len(e.memory))
	}
	ours, theirs := editions[0], editions[1]
	report("ours against theirs", "--help %.1fx faster, launch %.1fx faster, %.1fx less memory",
		median(theirs.helps[1:]).Seconds()/median(ours.helps[1:]).Seconds(),
		median(theirs.launches[1:]).Seconds()/median(ours.launches[1:]).Seconds(), theirs.usualMemory().total/ours.usualMemory().total)
}

func (e *edition) usualMemory() footprint {
	slices.SortFunc(e.memory, func(a, b footprint) int { return cmp.Compare(a.total, b.total) })
	return e.memory[len(e.memory)/2]
}

func (e *edition) serve(t *testing.T, withTask bool) {
	began := time.Now()
	gateway, err := proc.Start(e.gateway())
	must(t, err)
	defer gateway.Stop(5 * time.Second)
	for ; e.get(t, api.HealthPath) == nil; time.Sleep(time.Millisecond) {
		if time.Since(began) > testkit.Patience {
			t.Fatal(e.name, "never became healthy")
		}
	}
	if e.launches = append(e.launches, time.Since(began)); !withTask {
		return
	}
	defer e.askForTask(t).CloseNow() //nolint:errcheck // the gateway is stopped next
	time.Sleep(rest)
	agent, err := os.Executable()
	must(t, err)
	e.memory = append(e.memory, familyOf(t, gateway.PID(), agent).memory())
}

// askForTask has the cloud voice hand the agent a task, and waits for its end.
func (e *edition) askForTask(t *testing.T) *websocket.Conn {
	finished := func() int { return bytes.Count(e.get(t, "/api/tasks"), []byte(`"workState":"completed"`)) }
	before := finished()
	socket, _, err := websocket.Dial(t.Context(), e.origin+api.RealtimePath, &websocket.DialOptions{HTTPHeader: e.header}) //nolint:bodyclose // Dial closes it
	must(t, err)
	socket.SetReadLimit(-1)
	must(t, socket.Write(t.Context(), websocket.MessageText, []byte(`{"type":"connect","clientType":"cli","voiceEnabled":true,"locale":"en-US"}`)))
	go func() {
		for _, frame, err := socket.Read(t.Context()); err == nil; _, frame, err = socket.Read(t.Context()) {
			var event struct{ Type string }
			if json.Unmarshal(frame, &event) == nil && event.Type == string(api.VoiceReady) {
				time.Sleep(2 * rest) // the last try's result is told first, and must not take this reply
				e.service.Reply(standin.Reply{Calls: []standin.Call{{Name: "spawn_thinking", Arguments: `{"objective":"Run the tests, try ` + rand.Text() + `"}`}}})
				_ = socket.Write(t.Context(), websocket.MessageText, []byte(`{"type":"text.message","text":"Run the tests."}`)) // a failure fails the read too
			}
		}
	}()
	testkit.Eventually(t, e.name+"'s task", func() bool {
		time.Sleep(100 * time.Millisecond) // asking is work for it too
		return finished() > before
	})
	return socket
}

// get is nil unless the gateway answers with success.
func (e *edition) get(t *testing.T, path string) []byte {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, e.origin+path, nil)
	must(t, err)
	request.Header, request.Close = e.header, true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return nil
	}
	return body
}
