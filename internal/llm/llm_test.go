package llm

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"qwenaudio/internal/testkit/scripted"
)

func init() { retryWaits = []time.Duration{0, 0, 0} }

func ask(t *testing.T, replies ...scripted.Reply) (reply Reply, streamed string, attempts int, err error) {
	t.Helper()
	server := scripted.NewLLM(t, replies...)
	request := Request{Messages: []Message{{Role: User, Text: "Hi"}}, Tools: []Tool{{Name: "clock"}}}
	reply, err = Endpoint{BaseURL: server.URL, Model: "m", APIKey: "secret-key"}.Stream(t.Context(), request, func(text string) { streamed += text })
	return reply, streamed, len(server.Requests()), err
}

func TestAnEndlessReplyIsStopped(t *testing.T) {
	endless := func(w http.ResponseWriter, r *http.Request) {
		for scripted.Text("<think>")(w, r); r.Context().Err() == nil; {
			scripted.Text(strings.Repeat("hm ", 2000))(w, r)
		}
	}
	if _, streamed, attempts, err := ask(t, endless); !errors.Is(err, errEndless) || attempts != 1 || streamed != "" {
		t.Errorf("%d attempts streamed %.20q, and ended with %v", attempts, streamed, err)
	}
}

func TestRetries(t *testing.T) {
	busy := scripted.Refuse(http.StatusTooManyRequests, "slow down")
	for name, test := range map[string]struct {
		replies  []scripted.Reply
		attempts int
		streamed string
		problem  string
	}{
		"passing failures":      {[]scripted.Reply{busy, scripted.Drop, scripted.Refuse(503, "loading"), scripted.Say("Hello.")}, 4, "Hello.", ""},
		"four attempts at most": {[]scripted.Reply{busy}, 4, "", "429 Too Many Requests: slow down"},
		"not a refusal":         {[]scripted.Reply{scripted.Refuse(404, "no such model")}, 1, "", "no such model"},
		"not after a chunk":     {[]scripted.Reply{scripted.Steps(scripted.Text("Hel"), scripted.Drop)}, 1, "Hel", "broke off"},
		"a clean early end":     {[]scripted.Reply{scripted.Text("Hel")}, 1, "Hel", "broke off"},
		"a wrong key":           {[]scripted.Reply{scripted.Refuse(401, "bad key secret-key")}, 1, "", "refused the API key (401): bad key [key]"},
		"a web page":            {[]scripted.Reply{func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>\n")) }}, 1, "", "ends in /v1"},
	} {
		t.Run(name, func(t *testing.T) {
			_, streamed, attempts, err := ask(t, test.replies...)
			if attempts != test.attempts || streamed != test.streamed {
				t.Errorf("%d attempts streamed %q, want %d and %q", attempts, streamed, test.attempts, test.streamed)
			}
			if (err == nil) != (test.problem == "") || err != nil && !strings.Contains(err.Error(), test.problem) {
				t.Errorf("error %v, want %q", err, test.problem)
			}
		})
	}
}

func TestToolCallsAreJoinedFromChunks(t *testing.T) {
	reply, _, _, err := ask(t, scripted.Steps(
		scripted.Delta(`{"tool_calls":[{"index":0,"id":"a","function":{"name":"one","arguments":"{\"x\""}}]}`),
		scripted.Delta(`{"tool_calls":[{"index":0,"function":{"arguments":":1}"}}]}`),
		scripted.Delta(`{"tool_calls":[{"index":0,"id":"b","function":{"name":"two","arguments":"{broken"}}]}`),
		scripted.Finish("tool_calls"),
	))
	want := Reply{Calls: []Call{{"a", "one", `{"x":1}`}, {"b", "two", "{}"}}, Usage: Usage{20, 5}, Wait: reply.Wait}
	if diff := cmp.Diff(want, reply); err != nil || diff != "" {
		t.Errorf("error %v, difference:\n%s", err, diff)
	}
}

func TestThoughtsAreNotPartOfTheAnswer(t *testing.T) {
	reply, streamed, _, err := ask(t, scripted.Steps(scripted.Text("<thi", "nk>Hmm.</th", "ink>\n\n", "Paris", " <think>"), scripted.Finish("stop")))
	if want := "Paris <think>"; err != nil || reply.Text != want || streamed != want {
		t.Errorf("got %q, streamed %q, error %v", reply.Text, streamed, err)
	}
}

func TestAModelWithoutToolsIsRecognised(t *testing.T) {
	if _, _, _, err := ask(t, scripted.Refuse(400, "m does not support tools")); !errors.Is(err, ErrNoTools) {
		t.Errorf("error %v", err)
	}
}

func TestCancellingStopsAStream(t *testing.T) {
	server := scripted.NewLLM(t, scripted.Steps(scripted.Text("Once"), scripted.Hang))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := (Endpoint{BaseURL: server.URL, Model: "m"}).Stream(ctx, Request{}, func(string) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v", err)
	}
}
