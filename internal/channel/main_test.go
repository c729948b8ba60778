package channel_test

import (
	"bufio"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
	"qwenaudio/internal/testkit/synapse"
	"qwenaudio/internal/wire"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// A scene is a user, their assistant's account, and the real binary, which reaches the homeserver over a link that can fail.
type scene struct {
	*testkit.Home
	t        *testing.T
	server   *synapse.Server
	me, bot  *synapse.User
	room     string
	read     map[string]int // the assistant's messages that were expected, by room
	gateway  *exec.Cmd
	meddling atomic.Pointer[meddler]
}

// A meddler serves a request in place of the homeserver, which is next.
type meddler func(w http.ResponseWriter, r *http.Request, next http.Handler)

func newScene(t *testing.T, server *synapse.Server, settings ...[]string) *scene {
	s := &scene{t: t, server: server, me: server.NewUser(t), bot: server.NewUser(t), read: map[string]int{}}
	target, _ := url.Parse(server.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	link := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if meddle := s.meddling.Load(); meddle != nil {
			(*meddle)(w, r, proxy)
		} else {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(link.Close)
	s.Home = testkit.NewHome(t, slices.Concat([]string{
		"PORT=0", "QWEN_AUDIO_MATRIX_HOMESERVER=" + link.URL, "QWEN_AUDIO_MATRIX_USER_ID=" + s.bot.ID,
		"QWEN_AUDIO_MATRIX_ACCESS_TOKEN=" + s.bot.Token, "QWEN_AUDIO_MATRIX_ALLOW_FROM=" + s.me.ID,
	}, agents.Scripted(t), slices.Concat(settings...))...)
	s.room = s.me.NewRoom()
	return s
}

func (s *scene) meddle(m meddler) { s.meddling.Store(&m) }

func startGateway(t *testing.T, home *testkit.Home, settings ...string) *exec.Cmd {
	cmd := home.Command("gateway")
	cmd.Env = append(cmd.Env, settings...)
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { kill(cmd) })
	if line, _ := bufio.NewReader(out).ReadString('\n'); !strings.Contains(line, "listening") {
		t.Fatalf("the gateway said %q", line)
	}
	return cmd
}

func kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}

// until is testkit.Eventually for a condition that costs a request or a process.
func until(t *testing.T, what string, condition func() bool) {
	t.Helper()
	testkit.Eventually(t, what, func() bool {
		met := condition()
		if !met {
			time.Sleep(50 * time.Millisecond)
		}
		return met
	})
}

func channelOf(home *testkit.Home) api.Channel {
	var health api.Health
	_ = json.Unmarshal([]byte(home.Run("gateway", "status", "--json")), &health)
	return health.Channels[0]
}

func (s *scene) start() {
	s.t.Helper()
	s.gateway = startGateway(s.t, s.Home)
	until(s.t, "the channel to connect", func() bool { return channelOf(s.Home).State == api.Connected })
}

// meet starts the gateway, and has the assistant join the room.
func (s *scene) meet() *scene {
	s.t.Helper()
	s.start()
	s.me.Do("invite", s.room, s.bot)
	s.hear("/compact")
	return s
}

func (s *scene) say(text string) string { return s.me.Say(s.room, text) }

// hear expects these in the assistant's very next message, so that a repeated or skipped one fails.
func (s *scene) hear(wants ...string) synapse.Event {
	s.t.Helper()
	return s.hearIn(s.room, wants...)
}

func (s *scene) hearIn(room string, wants ...string) synapse.Event {
	s.t.Helper()
	var sent []synapse.Event
	until(s.t, "a message with "+strings.Join(wants, ", "), func() bool {
		sent = s.me.Messages(room, s.bot)
		return len(sent) > s.read[room]
	})
	next := sent[s.read[room]]
	s.read[room]++
	for _, want := range wants {
		if !strings.Contains(next.Body(), want) {
			s.t.Fatalf("the assistant wrote %.2000q, want %q in it", next.Body(), want)
		}
	}
	return next
}

// hearBoth expects two messages, in either order.
func (s *scene) hearBoth(one, other string) {
	s.t.Helper()
	if both := s.hear().Body() + s.hear().Body(); !strings.Contains(both, one) || !strings.Contains(both, other) {
		s.t.Fatalf("the assistant wrote %q, want %q and %q", both, one, other)
	}
}

// quiet shows that nothing else was sent or waits to be.
func (s *scene) quiet() {
	s.t.Helper()
	s.say("!help")
	s.hear("/compact")
}

// task finds one by words of its objective.
func (s *scene) task(words string) api.Task {
	var list []api.Task
	_ = json.Unmarshal([]byte(s.Run("tasks", "list", "--json")), &list)
	return list[slices.IndexFunc(list, func(t api.Task) bool { return strings.Contains(t.Objective, words) })]
}

// sitDown opens a screen, with someone in front of it.
func sitDown(t *testing.T, home *testkit.Home) *wire.Conn {
	data := filepath.Join(home.Dir, "data")
	conn, err := client.Private(config.Dirs{Runtime: data, Data: data}).Dial(t.Context(), "desk")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	conn.Send(api.Event{Type: api.Connect, Hello: &api.Hello{PushToTalk: true, TextOnly: true}})
	for event := (api.Event{}); event.Type != api.VoiceReady; {
		if event, err = conn.Receive(); err != nil {
			t.Fatal(err)
		}
	}
	return conn
}
