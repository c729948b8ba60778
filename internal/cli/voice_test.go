package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/scripted"
	"qwenaudio/internal/testkit/tiny"
)

func tinyHome(t *testing.T, env ...string) *testkit.Home {
	tiny.Kit(t)
	return testkit.NewHome(t, append(env, "QWEN_AUDIO_LOCAL_MODELS=tiny", "QWEN_AUDIO_MODEL_DIR="+tiny.Dir(t))...)
}

// heard is what the product hears in a WAV file.
func heard(t *testing.T, home *testkit.Home, path string) string {
	t.Helper()
	for _, event := range events(t, home.Run("ask", "--json", "--audio", path)) {
		if event.Type == api.TranscriptFinal && event.Role == api.User {
			return strings.ToLower(event.Content)
		}
	}
	return ""
}

func TestASpokenQuestionGetsASpokenAnswerFromRealModels(t *testing.T) {
	home := tinyHome(t)
	out := filepath.Join(home.Dir, "answer.wav")
	if text := home.Run("ask", "--audio", testkit.Path("testdata", "question.wav"), "--out", out); !strings.Contains(text, "Paris") {
		t.Errorf("the answer was %q", text)
	}
	// The voice never says a thing the same way twice, so any one word may be misheard.
	if said := heard(t, home, out); !strings.Contains(said, "paris") && !strings.Contains(said, "capital") {
		t.Errorf("it said %q", said)
	}

	silence, _ := os.Create(out)
	defer silence.Close()
	if err := audio.WriteWAV(silence, make([]int16, 3*api.InputRate), api.InputRate); err != nil {
		t.Fatal(err)
	}
	if got := run(home.Command("ask", "--audio", out)); got != (outcome{err: "qwenaudio: no speech was heard in " + out + "\n", code: 1}) {
		t.Errorf("silence gave %+v", got)
	}
}

func TestCodeAndLinksAreShownButNotSpoken(t *testing.T) {
	const answer = "The capital of France is **Paris**.\n\n```\nbanana banana\n```\n\nThe capital of Japan is [Tokyo](https://example.com/elephant)."
	home := tinyHome(t, scripted.NewLLM(t, scripted.Say(answer)).Env()...)
	out := filepath.Join(home.Dir, "answer.wav")
	if text := home.Run("ask", "How?", "--out", out); text != answer+"\n" {
		t.Errorf("it showed %q", text)
	}
	said := heard(t, home, out)
	if !strings.Contains(said, "paris") || !strings.Contains(said, "tokyo") || strings.Contains(said, "banana") || strings.Contains(said, "elephant") {
		t.Errorf("it said %q", said)
	}
}

func TestARecordingOutlivesTheSpeechWorker(t *testing.T) {
	home := tinyHome(t, scripted.NewLLM(t, scripted.Say("Paris.")).Env()...)
	conn := attach(t, serve(t, home, "QWEN_AUDIO_GATEWAY_ACCESS_TOKEN="+token), "main", api.Hello{VoiceEnabled: true, PushToTalk: true})
	await(t, conn, api.VoiceReady)
	conn.Send(api.Event{Type: api.InputStart})
	conn.Send(api.Event{Type: api.AudioAppend, Audio: audio.Bytes(testkit.Speech(t, "question.wav"))})
	await(t, conn, api.TurnStarted)
	worker, _ := exec.Command("pgrep", "-P", strconv.Itoa(pid(t, home)), "-f", "speech-worker").Output()
	id, err := strconv.Atoi(strings.TrimSpace(string(worker)))
	if err != nil || syscall.Kill(id, syscall.SIGKILL) != nil {
		t.Fatalf("cannot end the worker %q", worker)
	}
	conn.Send(api.Event{Type: api.InputCommit})
	if question := await(t, conn, api.TranscriptFinal).Content; !strings.Contains(question, "capital of France") {
		t.Errorf("heard %q", question)
	}
}

func TestAPauseEndsATurnOfContinuousAudio(t *testing.T) {
	home := tinyHome(t, scripted.NewLLM(t, scripted.Say("Paris.")).Env()...)
	conn := attach(t, serve(t, home, "QWEN_AUDIO_GATEWAY_ACCESS_TOKEN="+token), "main", api.Hello{VoiceEnabled: true})
	conn.UseBinaryAudio(false)
	await(t, conn, api.VoiceReady)
	for chunk := range slices.Chunk(append(testkit.Speech(t, "question.wav"), make([]int16, 2*api.InputRate)...), 1600) {
		conn.Send(api.Event{Type: api.AudioAppend, Audio: audio.Bytes(chunk)})
	}
	if question := await(t, conn, api.TranscriptFinal).Content; !strings.Contains(question, "France") {
		t.Errorf("heard %q", question)
	}
	if speech := await(t, conn, api.AudioDelta); len(speech.Audio) == 0 || speech.SampleRate != api.OutputRate {
		t.Errorf("got %d bytes at %d Hz", len(speech.Audio), speech.SampleRate)
	}
}
