package session

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/approval"
	"qwenaudio/session/tools"
)

// A puppet is a voice that the test works by hand.
type puppet struct {
	turns chan Turn
	end   chan error
}

func (p puppet) Ready(context.Context, Turn) (Description, error) { return Description{}, nil }
func (p puppet) Close()                                           {}

func (p puppet) Run(ctx context.Context, turn Turn) error {
	p.turns <- turn
	select {
	case err := <-p.end:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// A user is a client that notes what it is sent.
type user struct {
	*testing.T
	session *Session
	client  *Client
	voice   puppet
	tools   tools.Set

	mu   sync.Mutex
	seen []string
}

func join(t *testing.T, dir string) *user {
	s, err := Open(dir, "test/1", approval.NewDesk(func(api.Authorization) {}), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	u := &user{T: t, session: s, voice: puppet{make(chan Turn, 10), make(chan error)}}
	u.client = &Client{Voice: u.voice, Receipts: true, Directory: "/project", Instructions: func() string { return "" }, Send: u.note}
	u.client.Tools = func(context.Context) tools.Set { return u.tools }
	s.Join(t.Context(), u.client)
	u.events()
	return u
}

func (u *user) note(event api.Event) {
	u.mu.Lock()
	defer u.mu.Unlock()
	words := strings.Fields(strings.Join([]string{string(event.Type), event.State, event.Content, event.Reason, event.Message}, " "))
	u.seen = append(u.seen, strings.Join(words, " "))
}

// events is what came since the last look.
func (u *user) events() []string {
	synctest.Wait()
	u.mu.Lock()
	defer u.mu.Unlock()
	seen := u.seen
	u.seen = nil
	return seen
}

func (u *user) expect(want ...string) {
	u.Helper()
	if diff := cmp.Diff(want, u.events()); diff != "" {
		u.Errorf("events (-want +got):\n%s", diff)
	}
}

func (u *user) send(event api.Event) { u.session.Handle(u.client, event) }

func (u *user) types(text string) Turn {
	u.send(api.Event{Type: api.InputMessage, Text: text})
	return <-u.voice.turns
}

func (u *user) says(samples ...int16) Turn {
	u.send(api.Event{Type: api.InputStart})
	u.send(api.Event{Type: api.AudioAppend, Audio: audio.Bytes(samples)})
	u.send(api.Event{Type: api.InputCommit})
	return <-u.voice.turns
}

func (u *user) finish(err error) {
	u.voice.end <- err
	synctest.Wait()
}

func recording(turn Turn) (pcm []int16) {
	for chunk := range turn.Audio {
		pcm = append(pcm, chunk...)
	}
	return pcm
}

func talk(t *testing.T, story func(u *user)) {
	synctest.Test(t, func(t *testing.T) { story(join(t, t.TempDir())) })
}

func TestASpokenTurn(t *testing.T) {
	talk(t, func(u *user) {
		turn := u.says(1, 2)
		u.expect("turn.started", "voice.state listening", "voice.state processing")
		if pcm := recording(turn); !slices.Equal(pcm, []int16{1, 2}) {
			u.Errorf("the voice heard %v", pcm)
		}
		turn.Draft("Hel")
		turn.Heard("Hello")
		turn.Write("Hi.")
		turn.Speak([]int16{1})
		u.finish(nil)
		u.expect("transcript.delta Hel", "transcript.final Hello", "response.started", "transcript.delta Hi.", "audio.delta",
			"transcript.final Hi.", "audio.done", "turn.done")
		u.send(api.Event{Type: api.PlaybackStarted, ResponseID: "resp_" + turn.ID})
		u.send(api.Event{Type: api.PlaybackEnded, ResponseID: "resp_" + turn.ID})
		u.expect("voice.state speaking", "voice.state idle")
	})
}

func TestAnInterruptedTurnSendsNothingMore(t *testing.T) {
	talk(t, func(u *user) {
		old := u.types("Tell a story")
		old.Write("Once")
		old.Speak([]int16{1})
		u.events()
		next := u.types("Stop")
		old.Write(" upon")
		old.Speak([]int16{2})
		u.expect("response.interrupted", "transcript.final Once", "audio.done", "turn.done",
			"playback.clear user_interruption", "turn.started", "transcript.final Stop")
		if want := []Exchange{{TurnID: old.ID, At: time.Now().UnixMilli(), User: "Tell a story", Steps: []Step{{Text: "Once"}}, Interrupted: true}}; !reflect.DeepEqual(want, next.History) {
			u.Errorf("history %+v", next.History)
		}
	})
}

func TestWhatWasHeardIsKnownBeforeTheClientSays(t *testing.T) {
	talk(t, func(u *user) {
		old := u.types("Tell a story")
		old.Speak(make([]int16, 3*api.OutputRate))
		u.finish(nil)
		u.send(api.Event{Type: api.PlaybackStarted, ResponseID: "resp_" + old.ID})
		time.Sleep(time.Second)
		if got := u.says(1).History[0]; !got.Interrupted || got.HeardMs != 1000 || got.SoundMs != 3000 {
			u.Errorf("history %+v", got)
		}
	})
}

func TestAFilteredTurnIsNeverShownToAModelAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		u := join(t, dir)
		u.types("Something rude").Write("Well")
		u.finish(ErrFiltered)
		if history := join(t, dir).types("Sorry").History; len(history) != 0 {
			t.Errorf("history %+v", history)
		}
	})
}

func TestSilenceNeverBecomesATurn(t *testing.T) {
	talk(t, func(u *user) {
		u.says(0)
		u.events()
		u.finish(ErrNoSpeech)
		u.expect("transcript.discard no_speech", "turn.done", "voice.state idle")
		if history := u.types("Hi").History; len(history) != 0 {
			u.Errorf("history %+v", history)
		}
	})
}

func TestTalkingAgainAtOnceKeepsTheEarlierWords(t *testing.T) {
	talk(t, func(u *user) {
		u.says(1, 2)
		if pcm := recording(u.says(3)); !slices.Equal(pcm, []int16{1, 2, 3}) {
			u.Errorf("the voice heard %v", pcm)
		}
		u.send(api.Event{Type: api.InputCancel})
		if pcm := recording(u.says(4)); !slices.Equal(pcm, []int16{4}) {
			u.Errorf("after a cancel the voice heard %v", pcm)
		}
	})
}

func TestAToolRunsOnceAndItsResultSurvivesAnInterruption(t *testing.T) {
	talk(t, func(u *user) {
		runs, proceed := 0, make(chan struct{})
		u.tools = tools.Set{{Name: "order", Run: func(ctx context.Context, _ tools.Call) (any, error) {
			runs++
			<-proceed
			return "ordered", ctx.Err()
		}}}
		turn := u.types("Order tea")
		for range 2 {
			go turn.Call(u.Context(), []Call{{ID: "c1", Name: "order", Arguments: "{}"}})
		}
		synctest.Wait()
		u.send(api.Event{Type: api.Interrupt})
		synctest.Wait()
		close(proceed)
		synctest.Wait()
		want := []Step{{Calls: []Call{{ID: "c1", Name: "order", Arguments: "{}", Result: `"ordered"`}}}}
		if got := u.types("Did it work?").History[0].Steps; runs != 1 || !cmp.Equal(want, got) {
			u.Errorf("%d runs left %+v", runs, got)
		}
	})
}

func TestAFailureIsReportedAndTheNextTurnWorks(t *testing.T) {
	talk(t, func(u *user) {
		u.types("Hi")
		u.events()
		u.finish(errors.New("no model"))
		u.expect("error no model", "turn.done", "voice.state idle")
		u.send(api.Event{Type: api.InputMessage, Text: strings.Repeat("x", api.MaxTextRunes+1)})
		u.expect("error the message is over the limit of 100000 characters", "turn.done")
		if turn := u.types("Again"); turn.Text != "Again" || len(turn.History) != 0 {
			u.Errorf("got %+v", turn)
		}
	})
}

func TestAnotherClientsTypingLeavesARecordingAlone(t *testing.T) {
	talk(t, func(u *user) {
		u.send(api.Event{Type: api.InputStart})
		u.send(api.Event{Type: api.AudioAppend, Audio: []byte{1, 0, 2}})
		var refusal string
		u.session.Handle(&Client{Send: func(e api.Event) { refusal += e.Message }}, api.Event{Type: api.InputMessage, Text: "Hi"})
		u.send(api.Event{Type: api.AudioAppend, Audio: []byte{0}})
		u.send(api.Event{Type: api.InputCommit})
		if pcm := recording(<-u.voice.turns); !slices.Equal(pcm, []int16{1, 2}) || !strings.Contains(refusal, "someone is speaking") {
			u.Errorf("the voice heard %v, and the other client %q", pcm, refusal)
		}
	})
}

func TestContinuousAudioShowsNoTurnUntilSpeechBegins(t *testing.T) {
	talk(t, func(u *user) {
		u.client.Continuous = true
		u.send(api.Event{Type: api.AudioAppend, Audio: audio.Bytes([]int16{0})})
		turn := <-u.voice.turns
		u.expect()
		turn.SpeechBegan()
		turn.Heard("Hello")
		u.expect("turn.started", "voice.state listening", "transcript.final Hello", "voice.state processing")
		if turn.EndAfter == 0 {
			u.Error("nothing would end the turn")
		}
	})
}

func TestAConversationGoesOnFromWhatACrashLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		before := join(t, dir)
		first := before.types("One")
		first.Write("Yes")
		before.finish(nil)
		second := before.types("Two")
		second.Write("First sentence.")
		second.Write(" Half of")
		synctest.Wait()

		stored, _ := os.ReadFile(filepath.Join(dir, "test%2F1.jsonl"))
		dir = t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "test%2F1.jsonl"), append(stored, `{"kind":"ans`...), 0o600); err != nil {
			t.Fatal(err)
		}
		third := join(t, dir).types("Three")
		synctest.Wait()
		now := time.Now().UnixMilli()
		want := []Exchange{
			{TurnID: first.ID, At: now, User: "One", Steps: []Step{{Text: "Yes"}}, Whole: true},
			{TurnID: second.ID, At: now, User: "Two", Steps: []Step{{Text: "First sentence."}}, Interrupted: true},
			{TurnID: third.ID, At: now, User: "Three", Interrupted: true},
		}
		if diff := cmp.Diff(want, join(t, dir).types("Four").History, cmp.AllowUnexported(Exchange{})); diff != "" {
			t.Error(diff)
		}
		if here, elsewhere := Latest(dir, "/project"), Latest(dir, "/other"); here != "test/1" || elsewhere != "" {
			t.Errorf("the latest conversations are %q and %q", here, elsewhere)
		}
	})
}
