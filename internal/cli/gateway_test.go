package cli_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/scripted"
	"qwenaudio/internal/wire"
)

const token = "a-token-of-at-least-24-characters"

// serve runs `qwenaudio gateway` until the test ends, and returns its origin.
func serve(t *testing.T, home *testkit.Home, env ...string) string {
	t.Helper()
	return home.Serve(env)
}

func private(home *testkit.Home) *client.Gateway {
	return client.Private(config.Dirs{Runtime: dataFile(home, "")})
}

// pid is the running gateway's, or 0.
func pid(t *testing.T, home *testkit.Home) int {
	if health, err := private(home).Health(t.Context()); err == nil {
		return health.PID
	}
	return 0
}

// busy starts an `ask` whose answer never ends, and waits until it has begun.
func busy(t *testing.T, home *testkit.Home, args ...string) (end func()) {
	t.Helper()
	llm := scripted.NewLLM(t, scripted.Steps(scripted.Text("Well then."), scripted.Hang))
	cmd := with(home.Command(append([]string{"ask", "Hold on"}, args...)...), llm.Env()...)
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	end = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	t.Cleanup(end)
	if _, err := out.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	return end
}

// attach joins a conversation of the gateway at origin.
func attach(t *testing.T, origin, sessionID string, hello api.Hello) *wire.Conn {
	t.Helper()
	gateway, _ := client.Remote(origin, token)
	conn, err := gateway.Dial(t.Context(), sessionID)
	if err != nil {
		t.Fatal(err)
	}
	timeout := time.AfterFunc(testkit.Patience, func() { _ = conn.Close() })
	t.Cleanup(func() { timeout.Reset(0) })
	conn.Send(api.Event{Type: api.Connect, Hello: &hello})
	return conn
}

func await(t *testing.T, conn *wire.Conn, kind api.Type) api.Event {
	t.Helper()
	for {
		event, err := conn.Receive()
		if err != nil {
			t.Fatalf("no %s came: %v", kind, err)
		}
		if event.Type == kind {
			return event
		}
	}
}

func TestClientsThatStartTogetherShareOneGatewayWhichThenLeaves(t *testing.T) {
	home := testkit.NewHome(t, scripted.NewLLM(t, scripted.Say("Hello.")).Env()...)
	var clients sync.WaitGroup
	for range 6 {
		clients.Go(func() {
			if got := run(home.Command("ask", "Hi")); got != (outcome{out: "Hello.\n"}) {
				t.Errorf("got %+v", got)
			}
		})
	}
	clients.Wait()
	testkit.Eventually(t, "the gateway to leave", func() bool {
		_, err := os.Stat(dataFile(home, "gateway.lock"))
		return os.IsNotExist(err)
	})
	if status := run(home.Command("gateway", "status")); status.code != 1 {
		t.Errorf("status: %+v", status)
	}
}

func TestAConversationGoesOnAfterTheGatewayIsKilled(t *testing.T) {
	llm := scripted.NewLLM(t, scripted.Say("Yes."))
	home := testkit.NewHome(t, llm.Env()...)
	busy(t, home)
	if err := syscall.Kill(pid(t, home), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	home.Run("ask", "--continue", "Still there?")
	if got := llm.Requests()[0].Transcript(); !slices.Equal(got, []string{"user: Hold on", "assistant: Well then.", "user: Still there?"}) {
		t.Errorf("the model read %q", got)
	}
}

func TestAForegroundGatewayReplacesOnlyAnIdleOne(t *testing.T) {
	home := testkit.NewHome(t)
	end := busy(t, home)
	run(with(home.Command("gateway"), "PORT=0")).expect(t, 1, "in use")
	end()
	testkit.Eventually(t, "the client to be gone", func() bool {
		health, err := private(home).Health(t.Context())
		return err != nil || health.VoiceClients.Connected == 0
	})
	origin := serve(t, home)
	run(with(home.Command("gateway"), "PORT=0")).expect(t, 1, "already running at "+origin)
	if lease, _ := os.ReadFile(dataFile(home, "gateway.lock")); !strings.Contains(string(lease), `"state":"ready","origin":"`+origin+`"`) {
		t.Errorf("gateway.lock: %s", lease)
	}
}

func TestOnlyANewerClientReplacesAnIdleGateway(t *testing.T) {
	home := testkit.NewHome(t, scripted.NewLLM(t, scripted.Say("Hello.")).Env()...)
	home.Run("config")
	idle := home.Command("gateway", "--on-demand")
	if err := idle.Start(); err != nil {
		t.Fatal(err)
	}
	go idle.Wait() //nolint:errcheck // only reaps it
	testkit.Eventually(t, "the gateway", func() bool { return pid(t, home) != 0 })
	program, _ := os.ReadFile(testkit.Binary(t))
	instance := func(age time.Duration) int {
		cmd := home.Command("ask", "Hi")
		cmd.Path = filepath.Join(t.TempDir(), "qwenaudio")
		if err := os.WriteFile(cmd.Path, program, 0o700); err != nil {
			t.Fatal(err)
		}
		_ = os.Chtimes(cmd.Path, time.Time{}, time.Now().Add(-age))
		run(cmd).expect(t, 0, "")
		log, _ := os.ReadFile(dataFile(home, "logs/gateway.log"))
		return strings.Count(string(log), "gateway.started")
	}
	if older, newer := instance(time.Hour), instance(0); older != 1 || newer != 2 {
		t.Errorf("the older client used gateway %d, and the newer one %d", older, newer)
	}
}

func TestAnotherProgramsLeaseHoldsOnlyWhileItIsLive(t *testing.T) {
	node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"gatewayInstanceId":"node"}`) }))
	defer node.Close()
	llm := scripted.NewLLM(t, scripted.Say("Hello."))
	for name, test := range map[string]struct {
		pid      int
		instance string
		age      time.Duration
		code     int
	}{
		"answering":    {os.Getpid(), "node", time.Hour, 1},
		"starting":     {os.Getpid(), "other", time.Second, 1},
		"a reused pid": {os.Getpid(), "other", time.Hour, 0},
		"dead":         {1 << 30, "node", time.Second, 0},
	} {
		home := testkit.NewHome(t, llm.Env()...)
		writeData(t, home, "gateway.lock", fmt.Sprintf(`{"instanceId":%q,"pid":%d,"origin":%q,"startedAt":%q}`,
			test.instance, test.pid, node.URL, time.Now().Add(-test.age).Format(time.RFC3339)))
		if got := run(home.Command("ask", "Hi")); got.code != test.code || strings.Contains(got.err, "another program's gateway") != (test.code == 1) {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestThePortNeedsTheToken(t *testing.T) {
	home := testkit.NewHome(t, scripted.NewLLM(t, scripted.Say("Hello.")).Env()...)
	origin := serve(t, home, "QWEN_AUDIO_GATEWAY_ACCESS_TOKEN="+token)
	for _, test := range []struct {
		method, path, token string
		status              int
		details             bool
	}{
		{"GET", api.HealthPath, "", 200, false},
		{"GET", api.HealthPath, "wrong", 401, false},
		{"GET", api.HealthPath, token, 200, true},
		{"GET", api.RealtimePath, "", 401, false},
		{"POST", api.StopPath, token, 404, false},
	} {
		request, _ := http.NewRequest(test.method, origin+test.path, nil)
		if test.token != "" {
			request.Header.Set("Authorization", "Bearer "+test.token)
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != test.status || !json.Valid(body) || strings.Contains(string(body), "capabilities") != test.details {
			t.Errorf("%+v: %s %s", test, response.Status, body)
		}
	}
	foreign := &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + token}, "Origin": {"null"}}}
	if _, _, err := websocket.Dial(t.Context(), origin+api.RealtimePath, foreign); err == nil { //nolint:bodyclose // Dial closes it
		t.Error("a foreign origin was admitted")
	}
	run(home.Command("ask", "--url", origin, "Hi")).expect(t, 1, "refused the token")
	if got := run(with(home.Command("ask", "--url", origin, "Hi"), "QWEN_AUDIO_GATEWAY_CLIENT_TOKEN="+token)); got.out != "Hello.\n" {
		t.Errorf("got %+v", got)
	}
}

func TestAPortWithNoTokenAdmitsNobody(t *testing.T) {
	home := testkit.NewHome(t)
	run(home.Command("ask", "--url", serve(t, home), "Hi")).expect(t, 1, "refused the token")
}

func TestAClientOfThePortCannotChooseSettings(t *testing.T) {
	planted := scripted.NewLLM(t, scripted.Say("Planted."))
	home := testkit.NewHome(t, scripted.NewLLM(t, scripted.Say("Ours.")).Env()...)
	conn := attach(t, serve(t, home, "QWEN_AUDIO_GATEWAY_ACCESS_TOKEN="+token), "main",
		api.Hello{TextOnly: true, World: api.World{Settings: map[string]string{config.LLMBaseURL.Name: planted.URL, config.LLMModel.Name: "m"}}})
	conn.Send(api.Event{Type: api.TextMessage, Parts: []api.Part{{Type: "text", Text: "Hi"}}})
	if got := await(t, conn, api.TranscriptDelta).Content; got != "Ours." {
		t.Errorf("got %q", got)
	}
}

func TestTheTalkKeyTakesTheVoiceAndAskNeverDoes(t *testing.T) {
	home := testkit.NewHome(t, scripted.NewLLM(t, scripted.Say("Hello.")).Env()...)
	origin := serve(t, home, "QWEN_AUDIO_GATEWAY_ACCESS_TOKEN="+token)
	first := attach(t, origin, "a", api.Hello{VoiceEnabled: true, PushToTalk: true, ClientLabel: "first"})
	if state := await(t, first, api.VoiceOwnership).State; state != api.Active {
		t.Fatalf("the first client is %s", state)
	}
	home.Run("ask", "Hi")
	second := attach(t, origin, "b", api.Hello{VoiceEnabled: true, PushToTalk: true, ClientLabel: "second"})
	if got := await(t, second, api.VoiceOwnership); got.State != api.Busy || got.Holder.Label != "first" {
		t.Fatalf("the second client got %+v", got)
	}
	second.Send(api.Event{Type: api.InputStart})
	if holder := await(t, first, api.VoiceDeactivated).Holder; holder.Label != "second" {
		t.Errorf("the voice went to %+v", holder)
	}
}
