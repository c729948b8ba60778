package realtime_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/usage"
)

// A recorded event is one line of a session with a real service.
type recorded struct {
	Type string
	data json.RawMessage
}

// recording reads the service's side of a file that is kept beside the checkout.
func recording(t *testing.T, name string) (events []recorded) {
	content, err := os.ReadFile(testkit.Path("..", "shared", "fixtures", "realtime", name))
	if err != nil {
		t.Skip("the recordings are not here")
	}
	for line := range bytes.Lines(content) {
		var entry struct {
			From  string
			Event json.RawMessage
		}
		if err := json.Unmarshal(line, &entry); err != nil {
			t.Fatal(err)
		}
		if entry.Event == nil {
			entry.Event = line
		}
		if event := (recorded{data: entry.Event}); entry.From != "client" && json.Unmarshal(entry.Event, &event) == nil {
			events = append(events, event)
		}
	}
	return events
}

// playBack serves events in order. Each that cues names waits for that frame from the client.
func playBack(t *testing.T, provider string, events []recorded, cues func(recorded) string) (env []string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer func() { _ = socket.CloseNow() }()
		await := func(cue string) {
			for got := (recorded{}); got.Type != cue && wsjson.Read(r.Context(), socket, &got) == nil; {
			}
		}
		for _, event := range events {
			await(cues(event))
			_ = socket.Write(r.Context(), websocket.MessageText, event.data) // the test notices what is missing
		}
		await("the end")
	}))
	t.Cleanup(server.Close)
	return []string{config.Provider.Name + "=" + provider, config.RealtimeURL.Name + "=ws://" + server.Listener.Addr().String()}
}

func typedCues(event recorded) string {
	switch {
	case event.Type == "session.updated":
		return "session.update"
	case event.Type == "response.created":
		return "response.create"
	case event.Type == "conversation.item.added" && !bytes.Contains(event.data, []byte("in_progress")):
		return "conversation.item.create"
	}
	return ""
}

func TestRecordedTextTurn(t *testing.T) {
	events := recording(t, "openai-text-turn.jsonl")
	var said struct{ Transcript string }
	done := events[slices.IndexFunc(events, func(e recorded) bool { return e.Type == "response.output_audio_transcript.done" })]
	if json.Unmarshal(done.data, &said) != nil || said.Transcript == "" {
		t.Fatal("the recording has no transcript")
	}
	k := newTalk(t, playBack(t, config.OpenAI, events, typedCues))
	o := k.write("Hello.")
	k.answered(o, said.Transcript)
	equal(t, "there was sound", len(o.sound) > 0, true)
	equal(t, "audio tokens were told", k.usage()[0].OutputAudio > 0, true)
}

func TestRecordedToolCall(t *testing.T) {
	k := newTalk(t, playBack(t, config.OpenAI, recording(t, "openai-tool-call.jsonl"), typedCues))
	k.answered(k.write("What is the weather in London?"), "It is foggy and 12 degrees in London.")
	calls := k.sent(api.ToolDone, "")
	equal(t, "calls", len(calls), 1)
	equal(t, "tool", calls[0].Tool.Name, "get_weather")
	equal(t, "calls of the model", len(k.usage()), 2)
}

func TestRecordedVoiceTurn(t *testing.T) {
	events := recording(t, "openai-voice-turn-vad.jsonl")
	events = slices.Insert(events, 1, events[1]) // we turn detection on in a second update
	k := newTalk(t, playBack(t, config.OpenAI, events, func(event recorded) string {
		return map[string]string{"session.updated": "session.update", "input_audio_buffer.speech_started": appends}[event.Type]
	}), continuous)
	k.stream(speech(time.Second))
	k.until("a turn", func() bool { return len(k.sent(api.TurnStarted, "")) > 0 })
	k.turnID = k.sent(api.TurnStarted, "")[0].TurnID
	k.answered(k.outcome(), "Hello, Marcelo! Great to meet you. How can I help you today?")
	equal(t, "heard", k.heard(), "Hello, my name is Marcelo.")
}

// The vendor's examples are not a session, so one is put together from them.
func TestDashScopeExamples(t *testing.T) {
	examples := recording(t, "dashscope-omni-server-examples.jsonl")
	var events []recorded
	for _, name := range []string{
		"session.created", "session.updated", "conversation.item.input_audio_transcription.delta", "input_audio_buffer.committed",
		"conversation.item.created", "response.created", "response.output_item.added", "response.content_part.added",
		"response.audio_transcript.delta", "response.audio.delta", "response.audio.done", "response.audio_transcript.done",
		"response.content_part.done", "response.output_item.done", "response.done", "conversation.item.input_audio_transcription.completed",
	} {
		events = append(events, examples[slices.IndexFunc(examples, func(e recorded) bool { return e.Type == name })])
	}
	k := newTalk(t, playBack(t, config.DashScope, events, func(event recorded) string {
		return map[string]string{
			"session.updated": "session.update", "response.created": "response.create",
			"conversation.item.input_audio_transcription.delta": appends, "input_audio_buffer.committed": "input_audio_buffer.commit",
		}[event.Type]
	}))
	k.answered(k.say(speech(time.Second)), "有什么")
	equal(t, "draft", k.sent(api.TranscriptDelta, "")[0].Content, "今天天气怎么样？")
	equal(t, "heard", k.heard(), "喂，你好。")
	equal(t, "usage", k.usage(), []usage.Tokens{{Input: 336, Output: 41, InputAudio: 108, OutputAudio: 32}})
}
