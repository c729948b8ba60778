package standin

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"qwenaudio/internal/testkit"
)

func TestMistakesDrawAnErrorAndAViolation(t *testing.T) {
	const realtime = `"type":"realtime",`
	for name, test := range map[string]struct {
		dialect Dialect
		frames  []string
		want    string
	}{
		"unknown field":         {OpenAI, []string{update(realtime + `"voice":"marin"`)}, "unknown_parameter"},
		"no session type":       {OpenAI, []string{update(``)}, "missing_required_parameter"},
		"nested tool":           {OpenAI, []string{update(realtime + `"tools":[{"type":"function","function":{"name":"f"}}]`)}, "tools[0].function"},
		"flat tool":             {Audio, []string{update(`"tools":[{"type":"function","name":"f"}]`)}, "tools[0].name"},
		"audio alone":           {Omni, []string{update(`"modalities":["audio"]`)}, "session.modalities"},
		"old format":            {Audio, []string{update(`"input_audio_format":"pcm16"`)}, "input_audio_format"},
		"16 kHz declared":       {SpeechToSpeech, []string{update(realtime + `"audio":{"input":{"format":{"type":"audio/pcm","rate":16000}}}`)}, "unknown_or_invalid_event"},
		"locked turn mode":      {Audio, append(speech(), update(`"turn_detection":{"type":"server_vad"}`)), "cannot be changed"},
		"empty commit":          {Omni, []string{commit}, "buffer too small, or have no audio"},
		"full buffer":           {Audio, appends(make([]int16, 30*16000+1)), "exceeded maximum duration (30s)"},
		"nothing to answer":     {Audio, []string{create}, "no messages or no user message"},
		"two creates":           {Audio, []string{hello, create, create}, "another response is in progress"},
		"duplicate id":          {Audio, []string{hello, hello}, "already exists"},
		"id with no prefix":     {SpeechToSpeech, []string{strings.Replace(hello, "msg_1", "1", 1)}, "invalid_conversation_item"},
		"unknown call":          {Omni, []string{output("call_9")}, "Unknown function call id"},
		"unsupported event":     {SpeechToSpeech, []string{`{"type":"input_audio_buffer.clear"}`}, "unknown_or_invalid_event"},
		"truncate on DashScope": {Audio, []string{truncate("a", 0)}, "not a supported event"},
	} {
		t.Run(name, func(t *testing.T) {
			c := connect(t, Options{Dialect: test.dialect, Quirks: []Quirk{BufferLimit}, AllowViolations: true}, false)
			c.Reply(Reply{Text: "Hi", Hold: NewGate(BeforeAudio)})
			c.say(test.frames...)
			problem := objectAt(c.until("error"), "error")
			if said := textAt(problem, "type") + textAt(problem, "code") + textAt(problem, "message"); !strings.Contains(said, test.want) {
				t.Errorf("got %v, want %q", problem, test.want)
			}
			equal(t, "violations", len(c.Violations()), 1)
		})
	}
}

func TestOfficialSchemaCatchesWhatOurShapesLetThrough(t *testing.T) {
	if schemas, _ := officialSchemas(); schemas == nil {
		t.Skip("the schema is not beside this checkout")
	}
	c := connect(t, Options{Dialect: OpenAI, AllowViolations: true}, false)
	c.say(update(`"type":"realtime","tool_choice":"sometimes"`))
	equal(t, "names the field", strings.Contains(textAt(c.until("error"), "error.message"), "tool_choice"), true)
}

func TestOversizedFrameCloses(t *testing.T) {
	c := connect(t, Options{Dialect: Audio, Quirks: []Quirk{SmallFrames}, AllowViolations: true}, false)
	c.say(update(`"instructions":"` + strings.Repeat("a", 256<<10) + `"`))
	equal(t, "close code", c.untilClosed(), websocket.StatusMessageTooBig)
	testkit.Eventually(t, "the violation", func() bool { return len(c.Violations()) == 1 })
}

func TestCreateAfterASilentCommitAnswersAgain(t *testing.T) {
	c := connect(t, Options{Dialect: Audio, Quirks: []Quirk{SilenceRefused, AnswersAgain}, AllowViolations: true}, false)
	c.say(hello, create)
	c.until("response.done")
	c.say(append(silence(), commit, create)...)
	c.until("response.done")
	equal(t, "errors, repeated, violations", []any{len(c.seen("error")), c.Responses()[1].Repeated, len(c.Violations())}, []any{1, true, 1})
}

func TestUpgradesAreRefused(t *testing.T) {
	s := Start(t, Options{Dialect: Audio, Quirks: []Quirk{WrongModelUntyped}})
	s.Refuse(1, Throttled)
	_, throttled := dial(t, s, Key, s.Model())
	_, badKey := dial(t, s, "sk-wrong", s.Model())
	c, wrongModel := dial(t, s, Key, "qwen-nothing")
	equal(t, "statuses", []int{throttled, badKey, wrongModel}, []int{429, 401, 101})
	c.untilClosed()
	equal(t, "frames", c.events, []object{{"code": "InvalidParameter", "message": "Model not exist."}})
	equal(t, "recorded key", s.Connections()[1].Header.Get("Authorization"), "Bearer sk-wrong")
}

func TestSpeechToSpeechHasOneSlot(t *testing.T) {
	first := connect(t, Options{Dialect: SpeechToSpeech}, true)
	second, _ := dial(t, first.Server, "", "")
	equal(t, "error", textAt(second.until("error"), "error.type"), "session_limit_reached")
	equal(t, "close code", second.untilClosed(), websocket.StatusPolicyViolation)
}

func TestSessionsEnd(t *testing.T) {
	s := Start(t, Options{Dialect: Audio, Quirks: []Quirk{IdleCode}, IdleAfter: time.Millisecond})
	c, _ := dial(t, s, Key, s.Model())
	equal(t, "idle", []any{textAt(c.until("error"), "error.code"), c.untilClosed()}, []any{"response_idle_timeout", websocket.StatusInvalidFramePayloadData})

	c = connect(t, Options{Dialect: OpenAI}, false)
	c.Expire()
	equal(t, "expiry", []any{textAt(c.until("error"), "error.code"), c.untilClosed()}, []any{"session_expired", websocket.StatusGoingAway})

	c = connect(t, Options{Dialect: Omni}, false)
	c.Reply(Reply{Text: "Cut short", DropAt: MidAudio})
	c.say(hello, create)
	equal(t, "drop", []any{c.untilClosed(), len(c.sound())}, []any{websocket.StatusCode(-1), 2 * 4800})
}

// interrupt cancels a reply at a point, and reads to its end.
func (c *client) interrupt(reply Reply, at Point) object {
	reply.Hold = NewGate(at)
	c.Reply(reply)
	c.say(hello, create)
	<-reply.Hold.Reached()
	c.say(cancel)
	return objectAt(c.until("response.done"), "response")
}

func TestCancelRaces(t *testing.T) {
	c := connect(t, Options{Dialect: OpenAI, Quirks: []Quirk{AudioAfterCancel}, AllowViolations: true}, false)
	done := c.interrupt(Reply{Text: "one two three four five six seven eight", Length: 800 * time.Millisecond}, MidAudio)
	equal(t, "reason, audio", []any{textAt(done, "status_details.reason"), len(c.sound()) / 48}, []any{"client_cancelled", 400 + 150})
	c.say(truncate(c.History()[1].ID, 551), truncate(c.History()[1].ID, 275))
	equal(t, "past the end", strings.Contains(textAt(c.until("error"), "error.message"), "already shorter than"), true)
	c.until("truncated")
	equal(t, "history", texts(c.History()), []string{"Hi", "one two"})

	c = connect(t, Options{Dialect: Audio}, false)
	equal(t, "a lost race", c.interrupt(Reply{Text: "Done", OutrunsCancel: true}, MidAudio)["status"], "completed")
	equal(t, "its error", textAt(c.until("error"), "error.message"), "Conversation has no active response.")

	for dialect, dones := range map[Dialect]int{Audio: 0, OpenAI: 1} {
		c = connect(t, Options{Dialect: dialect, Quirks: []Quirk{HalfWrittenCall}}, false)
		c.interrupt(Reply{Calls: []Call{{"f", `{"a":12}`}}}, MidArguments)
		equal(t, "half a call", []any{texts(c.History()), len(c.seen("arguments.done"))}, []any{[]string{"Hi", `{"a"`}, dones})
	}
}

func TestSpeechInterruptsWhenDetectionIsLeftOn(t *testing.T) {
	for _, d := range Dialects() {
		c := connect(t, Options{Dialect: d}, true)
		c.Reply(Reply{Text: "Long answer", Hold: NewGate(MidAudio)})
		c.say(append(speech(), silence()...)...)
		c.until("audio.delta")
		c.say(append(speech(), silence()...)...)
		equal(t, d.String(), textAt(c.until("response.done"), "response.status_details.reason"), "turn_detected")
		equal(t, "speech_started so far", len(c.seen("speech_started")), pick(d == SpeechToSpeech, 1, 2))
		equal(t, "the next turn", textAt(c.until("response.done"), "response.status"), "completed")
	}
}

func TestSpeechToSpeechCountsSamples(t *testing.T) {
	c := connect(t, Options{Dialect: SpeechToSpeech, Quirks: []Quirk{RepeatedDone}}, false)
	c.Reply(Reply{Text: "Yes. It is."})
	c.say(slices.Concat(appends(Tone(300*time.Millisecond, 16000)), silence(), speech(), []string{commit, update(`"type":"realtime"`)})...)
	c.until("session.updated")
	equal(t, "turns begun and ended", []int{len(c.seen("speech_started")), len(c.Committed())}, []int{1, 0})
	c.say(silence()...)
	c.until("response.done")
	equal(t, "deltas and dones", []int{len(c.seen("transcript.delta")), len(c.seen("transcript.done"))}, []int{0, 2})
}
