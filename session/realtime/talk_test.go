package realtime_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"qwenaudio/audio"
	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/approval"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/standin"
	"qwenaudio/internal/usage"
	"qwenaudio/session"
	"qwenaudio/session/realtime"
	"qwenaudio/session/tools"
)

// A talk is a user in a real conversation, with a cloud voice.
type talk struct {
	*testing.T
	session *session.Session
	client  *session.Client
	voice   *realtime.Voice
	turnID  string
	turns   *int

	mu           sync.Mutex
	events       []api.Event
	used         []usage.Tokens
	log          bytes.Buffer
	instructions string
}

func settingsOf(env ...string) config.Values {
	settings := config.Values{}
	for _, assignment := range env {
		name, value, _ := strings.Cut(assignment, "=")
		settings[name] = value
	}
	return settings
}

// newTalk joins a new conversation; options change the client first.
func newTalk(t *testing.T, env []string, options ...func(*talk)) *talk {
	conversation, err := session.Open(t.TempDir(), "test", approval.NewDesk(func(api.Authorization) {}), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conversation.Close() })
	return (&talk{T: t, session: conversation, turns: new(0)}).another(env, options...)
}

// another is a second client of the same conversation.
func (k *talk) another(env []string, options ...func(*talk)) *talk {
	other := &talk{T: k.T, session: k.session, turns: k.turns, instructions: "Be brief."}
	other.voice = realtime.New(settingsOf(env...), slog.New(slog.NewTextHandler(other, &slog.HandlerOptions{Level: slog.LevelDebug})))
	k.Cleanup(other.voice.Close)
	other.client = &session.Client{
		Voice: other.voice, Receipts: true, Tools: offer(tools.Clock(time.UTC, "en")),
		Send:         func(event api.Event) { other.locked(func() { other.events = append(other.events, event) }) },
		Used:         func(_ string, tokens usage.Tokens) { other.locked(func() { other.used = append(other.used, tokens) }) },
		Instructions: func() (text string) { other.locked(func() { text = other.instructions }); return text },
	}
	for _, option := range options {
		option(other)
	}
	k.session.Join(k.Context(), other.client)
	other.until("the voice's state", func() bool { return len(other.states()) > 1 })
	return other
}

func continuous(k *talk) {
	k.client.Continuous = true
	k.client.Recognise = func(context.Context, []int16, []string) (string, error) { return "Some more words.", nil }
}

func (k *talk) locked(do func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	do()
}

func (k *talk) Write(line []byte) (int, error) {
	k.locked(func() { k.log.Write(line) })
	return len(line), nil
}

func (k *talk) logged() (text string) {
	k.locked(func() { text = k.log.String() })
	return text
}

func (k *talk) usage() (used []usage.Tokens) {
	k.locked(func() { used = slices.Clone(k.used) })
	return used
}

func (k *talk) until(what string, condition func() bool) {
	k.Helper()
	testkit.Eventually(k, what, condition)
}

// sent lists the events of a type, of one turn or of any.
func (k *talk) sent(kind api.Type, turnID string) (events []api.Event) {
	k.locked(func() {
		for _, event := range k.events {
			if event.Type == kind && (turnID == "" || event.TurnID == turnID) {
				events = append(events, event)
			}
		}
	})
	return events
}

func (k *talk) states() (states []string) {
	for _, event := range k.sent(api.VoiceConnection, "") {
		states = append(states, event.State)
	}
	return states
}

func (k *talk) do(event api.Event) { k.session.Handle(k.client, event) }

func (k *talk) begin(event api.Event) {
	*k.turns++
	k.turnID = fmt.Sprint("turn", *k.turns)
	event.TurnID = k.turnID
	k.do(event)
}

func (k *talk) press()   { k.begin(api.Event{Type: api.InputStart}) }
func (k *talk) release() { k.do(api.Event{Type: api.InputCommit}) }

func (k *talk) stream(pcm []int16) {
	for chunk := range slices.Chunk(pcm, api.InputRate/50) {
		k.do(api.Event{Type: api.AudioAppend, Audio: audio.Bytes(chunk)})
	}
}

func (k *talk) say(pcm []int16) outcome {
	k.Helper()
	k.press()
	k.stream(pcm)
	k.release()
	return k.outcome()
}

func (k *talk) write(text string) outcome {
	k.Helper()
	k.begin(api.Event{Type: api.InputMessage, Text: text})
	return k.outcome()
}

// An outcome is a turn as the user saw it.
type outcome struct {
	answer    string
	sound     []int16
	failure   api.Event
	discarded string
}

func (k *talk) outcome() (o outcome) {
	k.Helper()
	k.until("the turn's end", func() bool { return len(k.sent(api.TurnDone, k.turnID)) > 0 })
	o.answer, o.sound = k.final(api.Assistant), k.sound()
	for _, o.failure = range k.sent(api.Error, k.turnID) {
	}
	for _, event := range k.sent(api.TranscriptDiscard, k.turnID) {
		o.discarded = event.Reason
	}
	return o
}

func (k *talk) sound() (pcm []int16) {
	for _, event := range k.sent(api.AudioDelta, k.turnID) {
		pcm = append(pcm, audio.Samples(event.Audio)...)
	}
	return pcm
}

func (k *talk) final(role api.Role) string {
	for _, event := range k.sent(api.TranscriptFinal, k.turnID) {
		if event.Role == role {
			return event.Content
		}
	}
	return ""
}

// heard waits for the user's words, which may come after the turn's end.
func (k *talk) heard() string {
	k.Helper()
	k.until("the user's words", func() bool { return k.final(api.User) != "" })
	return k.final(api.User)
}

// cutOff stops the answer after so much of it was played.
func (k *talk) cutOff(played time.Duration) {
	k.do(api.Event{Type: api.PlaybackCancelled, ResponseID: "resp_" + k.turnID, PlayedMs: int(played.Milliseconds())})
	k.do(api.Event{Type: api.Interrupt})
}

func (k *talk) answered(o outcome, want string) {
	k.Helper()
	if o.answer != want || o.failure.Message != "" {
		k.Fatalf("answered %q with failure %q, want %q\n%s", o.answer, o.failure.Message, want, k.logged())
	}
}

func (k *talk) failed(o outcome, code string, mentions ...string) {
	k.Helper()
	if o.failure.Code != code || o.failure.Message == "" || strings.Contains(o.failure.Message, "\n") {
		k.Fatalf("failed with %q (%q), want one line and %q\n%s", o.failure.Code, o.failure.Message, code, k.logged())
	}
	contains(k.T, o.failure.Message, mentions...)
}

func speech(length time.Duration) []int16 { return standin.Tone(length, api.InputRate) }
func quiet(length time.Duration) []int16  { return make([]int16, audio.Count(length, api.InputRate)) }

// given is all that the model had for the latest response, however it was told.
func given(server *standin.Server) string {
	responses := server.Responses()
	latest := responses[len(responses)-1]
	told := []string{latest.Instructions}
	for _, item := range latest.History {
		told = append(told, item.Name+item.Text)
	}
	return strings.Join(told, "\n")
}

func committed(server *standin.Server, dialect standin.Dialect) (length time.Duration) {
	rate, _ := dialect.Rates()
	for _, pcm := range server.Committed() {
		length += audio.Duration(len(pcm), rate)
	}
	return length
}

// contains checks that text has each part once, in order.
func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found || strings.Count(text, part) > 1 {
			t.Fatalf("want %q once, and in its place, in:\n%.2000s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("want no %q in:\n%.2000s", part, text)
		}
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%.2000s", what, diff)
	}
}

// A scene is a user and a stand-in.
type scene struct {
	*talk
	server  *standin.Server
	dialect standin.Dialect
}

func newScene(t *testing.T, o standin.Options, options ...func(*talk)) scene {
	server := standin.Start(t, o)
	return scene{newTalk(t, server.Env(), options...), server, o.Dialect}
}

// inWorlds runs a story side by side on each dialect, in those of its worlds that are picked.
func inWorlds(t *testing.T, dialects []standin.Dialect, pick func([]standin.World) []standin.World, story func(scene), options ...func(*talk)) {
	var running errgroup.Group
	running.SetLimit(8)
	for _, dialect := range dialects {
		for _, world := range pick(standin.Worlds(dialect)) {
			// Not t.Parallel: these mostly wait, so they need not be limited to the number of cores.
			running.Go(func() error {
				t.Run(dialect.String()+"/"+world.Name, func(t *testing.T) {
					story(newScene(t, standin.Options{Dialect: dialect, Quirks: world.Quirks}, options...))
				})
				return nil
			})
		}
	}
	_ = running.Wait()
}

func everyWorld(worlds []standin.World) []standin.World { return worlds }

// extremes are the worlds with no quirk, and with all.
func extremes(worlds []standin.World) []standin.World { return worlds[:2] }

// extremesAnd adds the worlds of one quirk alone that bear on a story.
func extremesAnd(quirks ...standin.Quirk) func([]standin.World) []standin.World {
	return func(worlds []standin.World) []standin.World {
		return slices.DeleteFunc(worlds, func(w standin.World) bool { return len(w.Quirks) == 1 && !slices.Contains(quirks, w.Quirks[0]) })
	}
}

var (
	all    = standin.Dialects()
	hosted = []standin.Dialect{standin.Audio, standin.Omni, standin.OpenAI}
)

func offer(set ...tools.Tool) func(context.Context) tools.Set {
	return func(context.Context) tools.Set { return set }
}
