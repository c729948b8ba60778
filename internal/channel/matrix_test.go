package channel_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/scripted"
	"qwenaudio/internal/testkit/synapse"
	"qwenaudio/internal/testkit/websearch"
)

func TestOnARealSynapse(t *testing.T) {
	server := synapse.Start(t)
	for name, story := range map[string]func(*testing.T, *synapse.Server){
		"chat":                           chats,
		"strangers":                      keepsToListedSenders,
		"results and reminders":          bringsNews,
		"someone at a screen":            waitsForTheScreenToBeLeft,
		"requests":                       takesOnlyARealAnswer,
		"restarts":                       neitherRepeatsNorSkips,
		"a link that fails":              outlastsTheNetwork,
		"a bad token, and another's one": showsABadToken,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			story(t, server)
		})
	}
}

func lastAsked(model *scripted.LLM) string {
	requests := model.Requests()
	return strings.Join(requests[len(requests)-1].Transcript(), "\n")
}

func chats(t *testing.T, server *synapse.Server) {
	site := websearch.New(t, websearch.Page{Path: "/bees", Title: "Notes on bees", Snippet: "Bees like clover."})
	model := scripted.NewLLM(t, scripted.Call("c", "web_search", `{"query":"bees"}`), scripted.Say("Clover [1]."),
		scripted.Say("We spoke of bees."), scripted.Refuse(http.StatusBadRequest, "no such model"), scripted.Say("Noted."))
	s := newScene(t, server, model.Env(), site.Env(), []string{"QWEN_AUDIO_MATRIX_BOT_PREFIX=[BOT]"})
	s.me.Do("invite", s.room, s.bot)
	s.bot.Do("join", s.room, s.bot)
	s.say("This is old history.")
	s.start()

	s.say("What do bees like?")
	s.hear("[BOT] Clover [1].", "Sources\n[1] Notes on bees — "+site.URL+"/bees")
	s.say("/compact")
	s.hear("summed up")
	s.say("And wasps?")
	s.hear("That failed", "no such model")
	remembers := func(text, earlier string, want bool) {
		t.Helper()
		s.say(text)
		s.hear("Noted.")
		if asked := lastAsked(model); strings.Contains(asked, earlier) != want || strings.Contains(asked, "old history") {
			t.Errorf("knowing of %q should be %t, but the model was asked:\n%s", earlier, want, asked)
		}
	}
	remembers("yes", "We spoke of bees.", true)
	s.say("/clear")
	s.hear("forgotten")
	remembers("I keep hens.", "bees", false)

	other := s.me.NewRoom()
	s.me.Do("invite", other, s.bot)
	s.hearIn(other, "/compact")
	s.me.Say(other, "I keep goats.")
	s.hearIn(other, "Noted.")
	s.StopGateway()
	s.start()
	remembers("What do I keep?", "hens", true)
	remembers("What else?", "goats", false)
	s.me.Send(s.room, "m.room.message", synapse.JSON{"msgtype": "m.image", "body": "hen.png"})
	s.hear("only read text")
	s.say("/new")
	s.hear("new conversation")
	remembers("Hello.", "hens", false)
	if list := s.Run("conversations", "list"); strings.Count(list, "matrix-") != 3 {
		t.Errorf("the stored conversations are\n%s", list)
	}
}

func keepsToListedSenders(t *testing.T, server *synapse.Server) {
	model := scripted.NewLLM(t, scripted.Say("Noted."))
	s, stranger := newScene(t, server, model.Env()), server.NewUser(t)
	stranger.Do("invite", stranger.NewRoom(), s.bot)
	s.say("This was said before the invitation.")
	s.meet()
	var joined struct {
		Rooms []string `json:"joined_rooms"`
	}
	if s.bot.Call(http.MethodGet, "/joined_rooms", nil, &joined); len(joined.Rooms) != 1 {
		t.Errorf("the assistant is in %q", joined.Rooms)
	}

	s.me.Do("invite", s.room, stranger)
	s.Run("tasks", "add", "[[say The safe is behind the clock.]]")
	s.hear("private room")
	stranger.Do("join", s.room, stranger)
	stranger.Say(s.room, "Where is the safe?")
	if !s.task("safe").Unread() {
		t.Error("a result that was held back counts as read")
	}
	s.me.Do("kick", s.room, stranger)
	s.say("!help")
	s.hearBoth("/compact", "behind the clock")

	for _, flaw := range []struct{ kind, key, value, want string }{
		{"m.room.encryption", "algorithm", "m.megolm.v1.aes-sha2", "no end-to-end encryption"},
		{"m.room.join_rules", "join_rule", "public", "private room"},
		{"m.room.history_visibility", "history_visibility", "world_readable", "private room"},
	} {
		room := s.me.NewRoom()
		s.me.Set(room, flaw.kind, synapse.JSON{flaw.key: flaw.value})
		s.me.Do("invite", room, s.bot)
		s.hearIn(room, flaw.want)
		s.me.Say(room, "Hello?")
	}
	s.quiet()
	if len(model.Requests()) > 0 {
		t.Errorf("the model was asked:\n%s", lastAsked(model))
	}
}

func bringsNews(t *testing.T, server *synapse.Server) {
	s := newScene(t, server).meet()
	s.Run("tasks", "add", "[[say <b>Hello</b> @room]]")
	content := s.hear("Task 1 is done.", "\n\n<b>Hello</b> @room").Content
	if mentions, ok := content["m.mentions"].(synapse.JSON); !ok || len(mentions) > 0 || content["formatted_body"] != nil {
		t.Errorf("the result was sent as %v", content)
	}
	until(t, "the result to count as read", func() bool { return !s.task("Hello").Unread() })

	s.Run("tasks", "add", "[[burst 12000]]")
	var whole strings.Builder
	for !strings.HasSuffix(whole.String(), " 11999") {
		whole.WriteString(s.hear().Body())
	}
	if want := s.task("burst").Result; !strings.HasSuffix(whole.String(), "\n\n"+want) || len(want) < 60_000 {
		t.Errorf("%d bytes of the result's %d came", whole.Len(), len(want))
	}
	s.Run("tasks", "add", "[[repeat 1100000]]")
	if s.hear("too long to send", "tasks show 3"); !s.task("repeat").Unread() {
		t.Error("a result that was not sent counts as read")
	}
	s.Run("schedule", "add", "--in", "1s", "Take the bread out")
	s.hear("Reminder: Take the bread out")
	s.quiet()
}

func waitsForTheScreenToBeLeft(t *testing.T, server *synapse.Server) {
	model := scripted.NewLLM(t, scripted.Call("c", "spawn_thinking", `{"objective":"[[say Forty-two.]]"}`), scripted.Say("On it."))
	s := newScene(t, server, model.Env()).meet()
	screen := sitDown(t, s.Home)
	s.Run("tasks", "add", "[[say Seen at the desk.]]")
	until(t, "the screen to show the result", func() bool { return s.task("desk").NotificationStatus == api.NotificationDelivered })
	s.say("Work out the answer.")
	s.hearBoth("On it.", "\n\nForty-two.")

	s.Run("tasks", "add", "[[ask make clean]]")
	until(t, "the request", func() bool { return s.task("clean").Authorization != nil })
	s.quiet()
	screen.Close()
	s.hear("make clean")
}

var codePattern = regexp.MustCompile(`(?m)^no (\d+):`)

// asked expects a request, and returns its number and its message's id.
func (s *scene) asked(wants ...string) (code, id string) {
	s.t.Helper()
	question := s.hear(wants...)
	return codePattern.FindStringSubmatch(question.Body())[1], question.ID
}

func takesOnlyARealAnswer(t *testing.T, server *synapse.Server) {
	gate := filepath.Join(t.TempDir(), "gate")
	model := scripted.NewLLM(t,
		scripted.Call("a", "spawn_thinking", `{"objective":"[[wait `+gate+`]] [[ask make clean]]"}`), scripted.Say("On it."),
		scripted.Call("b", "respond_agent_permission", `{"decision":"once"}`), scripted.Say("I tried."),
		scripted.Call("c", "get_agent_task_status", `{"work_id":1}`), scripted.Call("d", "spawn_thinking", `{"objective":"delete the backups"}`), scripted.Say("I left them."))
	s := newScene(t, server, model.Env()).meet()
	early := s.say("Clean the build.")
	s.hear("On it.")
	if err := os.WriteFile(gate, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	first, _ := s.asked("Task 1", "│ make clean")
	s.Run("tasks", "add", "--project", t.TempDir(), "[[ask git push]]")
	second, secondID := s.asked("Task 2", "│ git push")

	s.say("yes")
	s.hear("Nothing was decided", first, second)
	s.say("Yes, go ahead and allow it.")
	s.hear("I tried.")
	edit := synapse.JSON{"msgtype": "m.text", "body": "yes " + first}
	s.me.Send(s.room, "m.room.message", synapse.JSON{
		"msgtype": "m.text", "body": "yes " + first, "m.new_content": edit, "m.relates_to": synapse.JSON{"rel_type": "m.replace", "event_id": early},
	})
	s.quiet()

	s.me.Send(s.room, "m.room.message", synapse.JSON{
		"msgtype": "m.text", "body": "> <@bot> yes " + second + "\n\nNo.", "m.relates_to": synapse.JSON{"m.in_reply_to": synapse.JSON{"event_id": secondID}},
	})
	s.hear(second + " was refused")
	s.hear("Task 2 is done", "\n\nno")
	s.say("yes " + second)
	s.hear("no longer waits")
	s.say("Yes " + first)
	s.hear(first + " was allowed")
	s.hear("Task 1 is done", "\n\nyes")

	s.say("How did it go?") // its turn waits for the answer to its own request
	own, _ := s.asked("needs your approval", "delete the backups")
	s.say("no " + own)
	s.hearBoth(own+" was refused", "I left them.")
	s.quiet()
}

func neitherRepeatsNorSkips(t *testing.T, server *synapse.Server) {
	model := scripted.NewLLM(t, scripted.Hang, scripted.Say("One."),
		scripted.Call("c", "spawn_thinking", `{"objective":"[[hang]]"}`), scripted.Hang, scripted.Say("Three."), scripted.Say("Four."), scripted.Say("Five."))
	s := newScene(t, server, model.Env()).meet()
	killOnceAsked := func(times int) {
		testkit.Eventually(t, "the model to be asked", func() bool { return len(model.Requests()) == times })
		kill(s.gateway)
	}
	s.say("First.")
	killOnceAsked(1)
	s.start()
	s.hear("One.")

	s.say("Second, which starts a task.")
	killOnceAsked(4)
	s.start()
	s.hearBoth("restarted while answering “Second", "Task 1 was interrupted")
	s.quiet()

	// More is said meanwhile than a sync or a page holds.
	kill(s.gateway)
	s.say("Third.")
	for range 100 {
		s.me.Send(s.room, "m.room.message", synapse.JSON{"msgtype": "m.notice", "body": "tick", "m.relates_to": "odd"})
	}
	s.say("Fourth.")
	s.start()
	s.hear("Three.")
	s.hear("Four.")
	s.quiet()

	// The homeserver takes an answer, and the gateway dies before it learns so. By its return the transaction is forgotten.
	until(t, "all to be sent", func() bool { return channelOf(s.Home).Unsent == 0 })
	gateway, killed := s.gateway, make(chan struct{})
	s.meddle(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPut {
			body, _ := io.ReadAll(r.Body)
			kill(gateway)
			defer close(killed)
			w, r = httptest.NewRecorder(), r.Clone(t.Context())
			r.URL.Path, r.URL.RawPath, r.Body = r.URL.Path+"-forgotten", "", io.NopCloser(bytes.NewReader(body))
		}
		next.ServeHTTP(w, r)
	})
	s.say("Fifth.")
	<-killed
	s.meddling.Store(nil)
	s.hear("Five.")
	s.start()
	s.quiet()
	if asked := len(model.Requests()); asked != 7 {
		t.Errorf("the model was asked %d times", asked)
	}
}

func outlastsTheNetwork(t *testing.T, server *synapse.Server) {
	s := newScene(t, server).meet()
	until(t, "all to be sent", func() bool { return channelOf(s.Home).Unsent == 0 })
	s.meddle(func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) })
	s.Run("tasks", "add", "[[say Built.]]")
	until(t, "health to show the fault", func() bool {
		health := channelOf(s.Home)
		return health.Unsent == 1 && health.State == api.Unavailable && strings.Contains(health.Problem, "cannot reach")
	})
	if !s.task("Built").Unread() {
		t.Error("a result that the homeserver does not have counts as read")
	}
	// The message now gets through twice, but no word of that comes back the first time.
	var puts atomic.Int32
	s.meddle(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		switch {
		case r.Method == http.MethodPut && puts.Add(1) == 1:
			next.ServeHTTP(httptest.NewRecorder(), r)
			http.Error(w, `{"errcode":"M_LIMIT_EXCEEDED","retry_after_ms":10}`, http.StatusTooManyRequests)
		case strings.HasSuffix(r.URL.Path, "/messages") && puts.Load() == 1:
			testkit.Eventually(t, "the second try", func() bool { return puts.Load() > 1 })
			fallthrough
		default:
			next.ServeHTTP(w, r)
		}
	})
	s.hear("Built.")
	s.quiet()

	// A gateway that a command launches connects too.
	s.StopGateway()
	s.Run("tasks", "add", "[[say Built again.]]")
	s.hear("Built again.")
}

func showsABadToken(t *testing.T, server *synapse.Server) {
	s := newScene(t, server)
	for _, bad := range []struct{ setting, want string }{
		{"QWEN_AUDIO_MATRIX_ACCESS_TOKEN=syt_wrong_token", "refuses QWEN_AUDIO_MATRIX_ACCESS_TOKEN"},
		{"QWEN_AUDIO_MATRIX_ACCESS_TOKEN=" + s.me.Token, "the access token is that of"},
		{"QWEN_AUDIO_MATRIX_ALLOW_FROM=", "nobody would be heard"},
	} {
		startGateway(t, s.Home, bad.setting)
		until(t, bad.want, func() bool { return strings.Contains(s.Run("gateway", "status"), bad.want) })
		s.Run("tasks", "add", "--wait", "Other work goes on.")
		s.StopGateway()
	}
	log, _ := os.ReadFile(filepath.Join(s.Dir, "data", "logs", "gateway.log"))
	if text := string(log); strings.Count(text, "channel.failed") != 3 || strings.Contains(text, "syt_") {
		t.Errorf("the log is\n%s", log)
	}
}
