package realtime_test

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit/standin"
)

// Each line is a frame, which comes in the middle of an answer.
func FuzzATurnEndsOnceWhateverTheServiceSends(f *testing.F) {
	f.Add(`{"type":"response.audio.delta","delta":"AA=="}
{"type":"response.created","response":{"id":"r"}}
{"type":"response.function_call_arguments.done","response_id":"r","call_id":"c","name":"x","arguments":"{"}
{"type":"response.done","response":{"id":"r","status":"failed","output":[{"type":"function_call"}],"usage":{"input_tokens":-1}}}`)
	f.Add(`{"type":"input_audio_buffer.speech_started","item_id":"i"}
{"type":"conversation.item.input_audio_transcription.completed","item_id":"i","transcript":"hi"}
{"type":"error","error":{"code":7,"message":"no"}}
[]`)
	f.Fuzz(func(t *testing.T, frames string) {
		if !utf8.ValidString(frames) {
			return
		}
		service, gate := standin.Start(t, standin.Options{Dialect: standin.Audio, AllowViolations: true}), standin.NewGate(standin.MidAudio)
		service.Reply(standin.Reply{Text: "One two three four.", Length: 100 * time.Millisecond, Hold: gate})
		k := newTalk(t, service.Env())
		k.voice.Hurry(2 * time.Second)
		k.begin(api.Event{Type: api.InputMessage, Text: "Count."})
		k.until("the answer to begin", func() bool { return len(k.sound()) > 0 || len(k.sent(api.TurnDone, "")) > 0 })
		for frame := range strings.Lines(frames) {
			service.Inject(frame)
		}
		gate.Open()
		k.outcome()
		k.write("Still there?")
		if ends := k.sent(api.TurnDone, ""); len(ends) != 2 {
			t.Errorf("two turns had %d ends", len(ends))
		}
	})
}
