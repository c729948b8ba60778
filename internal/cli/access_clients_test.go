package cli_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
	"qwenaudio/internal/testkit/scripted"
	"qwenaudio/internal/testkit/standin"
	"qwenaudio/internal/wire"
)

// retold gives each server-sent event as "object status text", and returns the last.
func retold(t *testing.T, stream string) (lines []string, last gjson.Result) {
	for i, event := range strings.Split(strings.TrimSuffix(stream, "\n\n"), "\n\n") {
		last = gjson.Parse(strings.TrimPrefix(event, "data: "))
		if last.Get("sequence_number").Raw != fmt.Sprint(i) || !last.Get("error").Exists() {
			t.Errorf("event %d is %s", i, event)
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprint(last.Get("object"), " ", last.Get("status"), " ", last.Get("text"))))
	}
	return lines, last
}

func TestCoPawsCurlLineHoldsAConversation(t *testing.T) {
	llm := scripted.NewLLM(t, scripted.Steps(scripted.Text("你好"), scripted.Finish("stop")), scripted.Refuse(400, "no such model"))
	owner := bearing(t, serve(t, testkit.NewHome(t, llm.Env()...), withToken), token)
	const path, body = "/api/agent/process", `{"input":[{"role":"user","content":[{"type":"text","text":"在吗"}]}],"session_id":"session123"}`
	got := run(exec.Command("curl", "--noproxy", "*", "-N", "-X", "POST", owner.origin+path, "-H", "Content-Type: application/json", "-H", "Authorization: Bearer "+token, "-d", body))
	lines, last := retold(t, got.out)
	want := []string{"response created", "response in_progress", "message in_progress", "content in_progress 你好", "content completed 你好", "message completed", "response completed"}
	if !slices.Equal(lines, want) || last.Get("output.0.content.0.text").Str != "你好" || last.Get("session_id").Str != "session123" {
		t.Errorf("got %s", got.out)
	}

	_, last = retold(t, owner.call(200, "POST", path, body))
	if last.Get("status").Str != "failed" || !strings.Contains(last.Get("error.message").Str, "no such model") {
		t.Errorf("got %s", last)
	}
	if read := llm.Requests()[1].Transcript(); !slices.Equal(read, []string{"user: 在吗", "assistant: 你好", "user: 在吗"}) {
		t.Errorf("the model read %q", read)
	}
	for _, bad := range []string{`{`, `{"input":[]}`, strings.Replace(body, `"text",`, `"video",`, 1), strings.Replace(body, "session123", strings.Repeat("s", 200), 1),
		`{"input":[{"content":[{"type":"file","file_url":"file:///notes.txt"}]}]}`} {
		if answer := owner.call(400, "POST", path, bad); gjson.Get(answer, "error").Str == "" {
			t.Errorf("%s: %s", bad, answer)
		}
	}
}

func TestATaskHasTheActivityThatOldClientsShow(t *testing.T) {
	owner := bearing(t, serve(t, testkit.NewHome(t, agents.Scripted(t)...), withToken), token)
	owner.call(200, "POST", api.TasksPath, `{"objective":"[[hang]]"}`)
	testkit.Eventually(t, "its activity", func() bool {
		return strings.Contains(owner.get(200, api.TasksPath+"/1"), `"activity":[{"kind":"tool","label":"Working."}]`)
	})
}

func TestHealthDescribesTheVoiceAndHoldsNothingOfAKey(t *testing.T) {
	service := standin.Start(t, standin.Options{Dialect: standin.Audio})
	home := testkit.NewHome(t, slices.Concat(service.Env(), agents.Scripted(t))...)
	owner := bearing(t, serve(t, home, withToken), token)
	await(t, attach(t, owner.origin, "main", api.Hello{VoiceEnabled: true, ClientType: "desktop"}), api.VoiceReady)
	writeData(t, home, "frontend-notes.json", `{"version":99}`)
	health := owner.get(200, api.HealthPath)
	for path, want := range map[string]string{
		"voiceConfigured": "true", "realtimeLabel": "Qwen Audio", "realtimeModelProfile.id": service.Model(),
		"realtimeProviders.#.key": `["dashscope"]`, "realtimeConfigurationSignature": "", "backend.kind": "acp", "backend.code": "NOT_STARTED",
		"voiceClients.byType.desktop": "1", "voiceClients.activeOwners": "1", "voiceClients.realtime.byProvider.dashscope.connected": "1",
		"frontendMemory.documents.user.ok": "true", "taskStore.ok": "true", "notes.ok": "false", "inputSuspension.suspended": "false",
	} {
		if got := gjson.Get(health, path).String(); got != want {
			t.Errorf("%s is %q", path, got)
		}
	}
	if strings.Contains(health, standin.Key) || strings.Contains(health, token) {
		t.Errorf("a secret is in %s", health)
	}
}

func wantOwnership(t *testing.T, conn *wire.Conn, states ...string) {
	t.Helper()
	for _, want := range states {
		if got := await(t, conn, api.VoiceOwnership).State; got != want {
			t.Fatalf("the voice is %s, not %s", got, want)
		}
	}
}

func TestMutingGivesUpTheVoiceAndUnmutingCanTakeIt(t *testing.T) {
	service := standin.Start(t, standin.Options{Dialect: standin.Audio})
	origin := serve(t, testkit.NewHome(t, service.Env()...), withToken)
	first := attach(t, origin, "a", api.Hello{VoiceEnabled: true})
	wantOwnership(t, first, api.Active)
	second := attach(t, origin, "b", api.Hello{ClientLabel: "second"})
	wantOwnership(t, second, api.Busy)
	second.Send(api.Event{Type: api.Unmute})
	wantOwnership(t, second, api.Busy)
	second.Send(api.Event{Type: api.Unmute, Hello: &api.Hello{Takeover: true}})
	if holder := await(t, first, api.VoiceDeactivated).Holder; holder.Label != "second" {
		t.Errorf("the voice went to %+v", holder)
	}
	second.Send(api.Event{Type: api.InputMessage, Text: "Aloud"})
	await(t, second, api.AudioDelta)
	await(t, second, api.TurnDone)

	second.Send(api.Event{Type: api.Mute})
	wantOwnership(t, first, api.Busy, api.Available)
	second.Send(api.Event{Type: api.InputMessage, Text: "In writing"})
	for event, err := second.Receive(); event.Type != api.TurnDone; event, err = second.Receive() {
		if err != nil || event.Type == api.AudioDelta || event.State == api.Active {
			t.Fatalf("a muted client got %s, %v", event.Type, err)
		}
	}
}

func TestSuspendingInputStopsTheReplyAndDeafensEveryClient(t *testing.T) {
	service := standin.Start(t, standin.Options{Dialect: standin.Audio})
	service.Reply(standin.Reply{Text: "A long story", Length: time.Minute, Paced: true})
	owner := bearing(t, serve(t, testkit.NewHome(t, service.Env()...), withToken), token)
	streaming := attach(t, owner.origin, "a", api.Hello{VoiceEnabled: true})
	streaming.Send(api.Event{Type: api.InputMessage, Text: "Tell me a story"})
	await(t, streaming, api.AudioDelta)

	if got := owner.call(400, "POST", api.InputPath+"/suspend", `{"owner":" "}`); !strings.Contains(got, "QWAUDIO_INPUT_OWNER_REQUIRED") {
		t.Error(got)
	}
	var status api.Suspension
	_ = json.Unmarshal([]byte(owner.call(200, "POST", api.InputPath+"/suspend", `{"owner":"dictation","reason":"typing","ttlMs":999999}`)), &status)
	if !status.Suspended || status.Holders[0].TTLMs != 300_000 {
		t.Errorf("got %+v", status)
	}
	for await(t, streaming, api.PlaybackClear).Reason != api.InputSuspended {
	}
	if told := await(t, streaming, api.InputSuspend); told.Owner != "dictation" || told.ExpiresAt != *status.ExpiresAt {
		t.Errorf("got %+v", told)
	}
	late := attach(t, owner.origin, "b", api.Hello{VoiceEnabled: true, PushToTalk: true})
	await(t, late, api.InputSuspend)
	late.Send(api.Event{Type: api.InputStart})
	if why := await(t, late, api.Error); why.Code != api.InputSuspended || !strings.Contains(why.Message, "dictation") {
		t.Errorf("got %+v", why)
	}

	speech := api.Event{Type: api.AudioAppend, Audio: audio.Bytes(append(standin.Tone(time.Second, api.InputRate), make([]int16, 2*api.InputRate)...))}
	streaming.Send(speech)
	streaming.Send(api.Event{Type: api.InputMessage, Text: "Typing still works", TurnID: "typed"})
	for await(t, streaming, api.TurnDone).TurnID != "typed" {
	}
	if sent := service.Frames("input_audio_buffer.append"); len(sent) > 0 {
		t.Error("suspended audio reached the service")
	}
	owner.call(200, "POST", api.InputPath+"/resume", `{"owner":"dictation"}`)
	await(t, streaming, api.InputResume)
	streaming.Send(speech)
	if heard := await(t, streaming, api.TranscriptFinal); heard.Content != standin.DefaultTranscript {
		t.Errorf("got %+v", heard)
	}
}

func TestClosingTheMicrophoneAnswersWhatWasSaid(t *testing.T) {
	service := standin.Start(t, standin.Options{Dialect: standin.Audio})
	conn := attach(t, serve(t, testkit.NewHome(t, service.Env()...), withToken), "main", api.Hello{VoiceEnabled: true, InputEnabled: new(false)})
	conn.Send(api.Event{Type: api.InputUnmute})
	conn.Send(api.Event{Type: api.AudioAppend, Audio: audio.Bytes(standin.Tone(time.Second, api.InputRate))})
	await(t, conn, api.TurnStarted)
	conn.Send(api.Event{Type: api.InputMute})
	await(t, conn, api.AudioDelta)
}
