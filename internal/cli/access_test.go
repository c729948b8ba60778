package cli_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"qwenaudio/internal/access"
	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
	"qwenaudio/internal/testkit/scripted"
)

const withToken = "QWEN_AUDIO_GATEWAY_ACCESS_TOKEN=" + token

// A visitor calls the TCP port with these headers, given as name and value in turn.
type visitor struct {
	*testing.T
	origin  string
	headers []string
}

func bearing(t *testing.T, origin, key string) visitor {
	return visitor{t, origin, []string{"Authorization", "Bearer " + key}}
}

func (v visitor) with(headers ...string) visitor {
	return visitor{v.T, v.origin, append(headers, v.headers...)}
}

// open returns the answer's body unread.
func (v visitor) open(status int, method, path, body string) io.ReadCloser {
	v.Helper()
	request, _ := http.NewRequestWithContext(v.Context(), method, v.origin+path, strings.NewReader(body))
	for i := 0; i < len(v.headers); i += 2 {
		request.Header.Set(v.headers[i], v.headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		v.Fatal(err)
	}
	if response.StatusCode != status || response.Header.Get("X-Request-Id") == "" {
		v.Errorf("%s %s with %q: %s %v", method, path, v.headers, response.Status, response.Header)
	}
	return response.Body
}

func (v visitor) call(status int, method, path, body string) string {
	v.Helper()
	answer := v.open(status, method, path, body)
	defer answer.Close()
	content, _ := io.ReadAll(answer)
	return string(content)
}

func (v visitor) get(status int, path string) string {
	v.Helper()
	return v.call(status, "GET", path, "")
}

func pair(t *testing.T, home *testkit.Home, name string) access.Link {
	t.Helper()
	link, err := access.ParseLink(home.Run("gateway", "pair", "--name", name))
	if err != nil {
		t.Fatal(err)
	}
	return link
}

func TestAPairedDeviceIsAdmittedUntilItIsRevoked(t *testing.T) {
	home := testkit.NewHome(t, agents.Scripted(t)...)
	origin := serve(t, home)
	laptop, phone := pair(t, home, "my laptop"), pair(t, home, "phone")
	device := bearing(t, laptop.URL, laptop.Key)
	device.call(200, "POST", api.TasksPath, `{"objective":"[[hang]]"}`)
	stream := device.open(200, "GET", api.TasksPath+"/1/events", "")
	defer stream.Close()
	gateway, _ := client.Remote(origin, laptop.Key)
	socket, err := gateway.Dial(t.Context(), "main")
	if err != nil {
		t.Fatal(err)
	}
	device.get(404, api.DevicesPath)
	device.call(404, "POST", api.DevicesPath, "{}")
	device.call(404, "DELETE", api.DevicesPath+"/phone", "")

	var list api.DeviceList
	listed := home.Run("gateway", "devices", "--json")
	if _ = json.Unmarshal([]byte(listed), &list); len(list.Devices) != 2 || list.Devices[0].Connections < 2 {
		t.Errorf("listed %s", listed)
	}
	stored, _ := os.ReadFile(dataFile(home, "devices.json"))
	log, _ := os.ReadFile(dataFile(home, "logs/gateway.log"))
	if info, _ := os.Stat(dataFile(home, "devices.json")); info.Mode() != 0o600 || strings.Contains(listed+string(stored)+string(log), laptop.Key[4:]) {
		t.Error("the key can be read again")
	}

	home.Run("gateway", "revoke", "my laptop")
	_, _ = io.Copy(io.Discard, stream) // the task never ends, so only the revocation ends this
	for err == nil {
		_, err = socket.Receive()
	}
	device.get(401, api.TasksPath)
	bearing(t, origin, phone.Key).get(200, api.TasksPath)

	home.Run("gateway", "revoke", list.Devices[1].ID)
	bearing(t, origin, phone.Key).get(401, api.TasksPath)
	bearing(t, origin, "").get(401, api.TasksPath)
	visitor{t, origin, nil}.get(401, api.TasksPath)
	run(home.Command("gateway", "revoke", "phone")).expect(t, 1, "no device")
}

func TestPairingSaysWhatElseIsNeeded(t *testing.T) {
	home := testkit.NewHome(t)
	run(home.Command("gateway", "pair", "--endpoint", "http://desk.example.org")).expect(t, 2, "in clear")
	run(home.Command("gateway", "devices")).expect(t, 0, "No device is paired")
	run(home.Command("gateway", "pair", "--name", "a")).expect(t, 0, "port is not open yet")
	run(home.Command("gateway", "pair", "--name", "A")).expect(t, 1, "already")
	run(home.Command("gateway", "pair", "--endpoint", "https://desk.example.org")).expect(t, 0, "QWEN_AUDIO_AGENT_ALLOWED_ORIGINS")
	got := run(with(home.Command("gateway", "pair"), "QWEN_AUDIO_AGENT_ALLOWED_ORIGINS=https://desk.example.org"))
	if !strings.HasPrefix(got.out, "https://desk.example.org/#key=qak_") {
		t.Errorf("got %+v", got)
	}
}

func TestForeignPagesAreRefusedEvenWithTheToken(t *testing.T) {
	origin := serve(t, testkit.NewHome(t), withToken, "QWEN_AUDIO_AGENT_ALLOWED_ORIGINS=https://desk.example.org")
	owner := bearing(t, origin, token)
	for _, path := range []string{"/livez", api.HealthPath, api.TasksPath, api.RealtimePath} {
		owner.with("Origin", "null").get(403, path)
		owner.with("Origin", "https://other.example.org").get(403, path)
		owner.with("Host", "other.example.org").get(403, path)
		owner.with("Sec-Fetch-Site", "cross-site").get(403, path)
	}
	owner.with("Origin", origin).get(200, api.TasksPath)
	proxied := &websocket.DialOptions{Host: "desk.example.org", HTTPHeader: http.Header{"Authorization": {"Bearer " + token}, "Origin": {"https://desk.example.org"}}}
	socket, _, err := websocket.Dial(t.Context(), origin+api.RealtimePath, proxied) //nolint:bodyclose // Dial closes it
	if err != nil {
		t.Fatal(err)
	}
	_ = socket.CloseNow()
}

func TestTrustingLoopbackAdmitsNeitherProxiesNorAgents(t *testing.T) {
	home := testkit.NewHome(t, agents.Scripted(t)...)
	origin := home.Serve([]string{"QWEN_AUDIO_AGENT_ALLOWED_ORIGINS=https://desk.example.org"}, "--trust-loopback")
	local := visitor{t, origin, nil}
	for _, header := range []string{"Forwarded", "Via", "X-Real-IP", "X-Forwarded-For"} {
		local.with(header, "192.0.2.7").get(401, api.TasksPath)
	}
	local.with("Host", "desk.example.org").get(401, api.TasksPath)
	bearing(t, origin, "wrong").get(401, api.TasksPath)

	answer := dataFile(home, "answer")
	local.call(200, "POST", api.TasksPath, fmt.Sprintf(`{"objective":"[[run curl -s --noproxy 127.0.0.1 -o %s %s/api/tasks]]"}`, answer, origin))
	testkit.Eventually(t, "the task to end", func() bool { return !strings.Contains(local.get(200, api.TasksPath+"/1"), `"workState":"active"`) })
	if got, _ := os.ReadFile(answer); !strings.Contains(string(got), "access_required") {
		t.Errorf("the agent's command was told %q", got)
	}
}

func TestWrongTokensAreLimitedButLockNoDeviceOut(t *testing.T) {
	home := testkit.NewHome(t)
	origin := serve(t, home, withToken)
	key := pair(t, home, "laptop").Key
	for range 10 {
		bearing(t, origin, "wrong").get(401, api.TasksPath)
	}
	bearing(t, origin, token).get(429, api.TasksPath)
	bearing(t, origin, key).get(200, api.TasksPath)
}

func TestAStrangerBehindTheProxyLocksOnlyThemselvesOut(t *testing.T) {
	origin := serve(t, testkit.NewHome(t), withToken)
	const user, stranger = "192.0.2.1", "192.0.2.7"
	for range 10 {
		bearing(t, origin, "wrong").with("X-Forwarded-For", user+", "+stranger).get(401, api.TasksPath)
	}
	bearing(t, origin, token).with("X-Forwarded-For", stranger).get(429, api.TasksPath)
	bearing(t, origin, token).with("X-Forwarded-For", user).get(200, api.TasksPath)
}

func TestAClientOfThePortNamesNoPathOfThisMachine(t *testing.T) {
	home := testkit.NewHome(t, scripted.NewLLM(t, scripted.Say("Hello.")).Env()...)
	origin := serve(t, home, withToken)
	conn := attach(t, origin, "far", api.Hello{NoDevice: true, World: api.World{WorkingDirectory: home.Dir}, RealtimeVoice: home.Dir})
	conn.Send(api.Event{Type: api.InputMessage, Text: "Hi"})
	holdsAll(t, await(t, conn, api.Warning).Message, "the voice is unchanged")
	await(t, conn, api.TurnDone)
	if stored := bearing(t, origin, token).get(200, "/api/conversations/far"); strings.Contains(stored, home.Dir) {
		t.Errorf("--continue there would take this up: %s", stored)
	}
}

func TestSizesAndConnectionsAreLimited(t *testing.T) {
	home := testkit.NewHome(t, scripted.NewLLM(t, scripted.Say("Hello.")).Env()...)
	owner := bearing(t, serve(t, home, withToken), token)
	owner.call(413, "POST", api.TasksPath, `{"objective":"`+strings.Repeat("x", 1<<20)+`"}`)
	gateway, _ := client.Remote(owner.origin, token)
	for range 256 {
		socket, err := gateway.Dial(t.Context(), "main")
		if err != nil {
			t.Fatal(err)
		}
		defer socket.Close()
	}
	owner.get(503, api.TasksPath)
	owner.get(200, "/livez")
	home.Run("ask", "The private socket is not counted")
}

func TestAStalledClientIsCutOffAndHoldsNobodyUp(t *testing.T) {
	home := testkit.NewHome(t, scripted.NewLLM(t, scripted.Say("Hello.")).Env()...)
	origin := serve(t, home, withToken)
	stalled := attach(t, origin, "main", api.Hello{NoDevice: true})
	for range 10 {
		stalled.Send(api.Event{Type: api.InputMessage, Text: strings.Repeat("word ", 19_000)})
		await(t, stalled, api.TurnDone)
	}
	// Each answer is the whole conversation, and none is read.
	for range 300 {
		stalled.Send(api.Event{Type: api.ConversationInspect})
	}
	if got := home.Run("ask", "--session", "main", "Hi"); got != "Hello.\n" {
		t.Errorf("got %q", got)
	}
	testkit.Eventually(t, "the stalled client to be cut off", func() bool {
		health, err := private(home).Health(t.Context())
		return err == nil && health.VoiceClients.Connected == 0
	})
}
