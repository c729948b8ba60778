package standin

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"qwenaudio/audio"
	"qwenaudio/config"
)

func texts(items []Item) (all []string) {
	for _, item := range items {
		all = append(all, item.Text)
	}
	return all
}

func TestSpokenTurnWithToolsInEveryWorld(t *testing.T) {
	for _, d := range Dialects() {
		for i, world := range Worlds(d) {
			t.Run(d.String()+"/"+world.Name, func(t *testing.T) {
				t.Parallel()
				c := connect(t, Options{Dialect: d, Quirks: world.Quirks, TLS: i == 0}, false)
				pcm := Tone(230*time.Millisecond, 24000)
				c.Hear("What time is it?")
				c.Reply(Reply{Text: "One moment.", PCM: pcm, Calls: []Call{{"clock", `{"zone":"UTC"}`}, {Name: "date"}}})
				c.say(speech()...)
				c.say(pick(d == SpeechToSpeech, silence(), []string{commit, create})...)
				c.until("response.done")
				equal(t, "the reply's audio is whole", bytes.Equal(c.sound(), audio.Bytes(pcm)), true)
				for _, call := range c.seen("arguments.done") {
					c.say(output(textAt(call, "call_id")))
				}
				c.say(create)
				c.until("response.done")
				equal(t, "history", texts(c.Responses()[1].History), []string{"What time is it?", "One moment.", `{"zone":"UTC"}`, "{}", "ok", "ok"})
				equal(t, "transcript", textAt(c.seen("transcription.completed")[0], "transcript"), "What time is it?")
				equal(t, "first audio is timed", c.Responses()[0].FirstAudio.After(c.Frames()[0].At), true)
			})
		}
	}
}

func TestOpenAIEventsComeInTheRecordedOrder(t *testing.T) {
	for name, play := range map[string]func(c *client){
		"openai-text-turn.jsonl":      func(c *client) { c.say(hello, create) },
		"openai-voice-turn-vad.jsonl": func(c *client) { c.say(append(speech(), silence()...)...) },
		"openai-tool-call.jsonl": func(c *client) {
			c.Reply(Reply{Calls: []Call{{Name: "get_weather"}}})
			c.say(update(`"type":"realtime","output_modalities":["text"]`), hello, create)
			c.say(output(textAt(c.until("response.done")["response"].(object)["output"].([]any)[0].(object), "call_id")), create)
		},
	} {
		t.Run(name, func(t *testing.T) {
			data, err := os.ReadFile(fixture(name))
			if os.IsNotExist(err) {
				t.Skip("the recordings are not beside this checkout")
			}
			var recorded []object
			for line := range bytes.Lines(data) {
				var entry object
				if err := json.Unmarshal(line, &entry); err != nil {
					t.Fatal(err)
				}
				event := objectAt(entry, "event")
				if entry["from"] == "server" {
					recorded = append(recorded, event)
				} else if problem := clientEvents(OpenAI)[textAt(event, "type")]("", event); problem != nil {
					t.Errorf("a recorded client event is refused: %s", problem.message)
				}
			}
			c := connect(t, Options{Dialect: OpenAI}, true)
			play(c)
			c.until("response.done")
			if got, want := order(c.events), order(recorded); !slices.Equal(got, want) {
				t.Errorf("got  %v\nwant %v", got, want)
			}
		})
	}
}

func TestEnvSelectsTheServer(t *testing.T) {
	for d, provider := range map[Dialect]string{Audio: config.DashScope, OpenAI: config.OpenAI, SpeechToSpeech: config.SpeechToSpeech} {
		s, values := Start(t, Options{Dialect: d, TLS: true}), config.Values{}
		for _, setting := range s.Env() {
			name, value, _ := strings.Cut(setting, "=")
			values[name] = value
		}
		endpoint := values.Get(pick(d == SpeechToSpeech, config.SpeechToSpeechURL, config.RealtimeURL))
		equal(t, d.String(), []string{values.Provider(), endpoint, values.Get(config.CAFile)}, []string{provider, s.URL, s.CAFile})
	}
}
