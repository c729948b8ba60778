package realtime_test

import (
	"bytes"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/proc"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/scripted"
	"qwenaudio/internal/testkit/tiny"
)

var (
	live = flag.Bool("live", false, "talk to the service that the environment selects, which costs money")
	peer = flag.Bool("peer", false, "run Hugging Face speech-to-speech, as installed by scripts/peer")
)

func TestLive(t *testing.T) {
	if !*live {
		t.Skip("needs -live and a key")
	}
	var env []string
	loaded := config.Load(config.Dirs{Data: t.TempDir()}, "")
	if loaded.Err() != nil || loaded.Values.Provider() == config.Local {
		t.Fatalf("export %s, or %s and its key (%v)", config.DashScopeKey.Name, config.Provider.Name, loaded.Err())
	}
	for name, value := range loaded.Values {
		env = append(env, name+"="+value)
	}
	k := newTalk(t, env)
	says := func(o outcome, word string) {
		t.Helper()
		if !strings.Contains(strings.ToLower(o.answer), word) || len(o.sound) == 0 {
			t.Fatalf("answered %q in %d samples, with failure %q; want %q\n%s", o.answer, len(o.sound), o.failure.Message, word, k.logged())
		}
	}
	says(k.say(testkit.Speech(t, "question.wav")), "paris")
	contains(t, k.heard(), "France")
	says(k.say(slices.Concat(testkit.Speech(t, "questions/japan.wav"), quiet(35*time.Second), testkit.Speech(t, "questions/italy.wav"))), "rome")
	contains(t, k.heard(), "Japan", "Italy")
	says(k.write("My name is Ada. Use your tool to tell me the time."), "")
	equal(t, "a tool ran", len(k.sent(api.ToolDone, k.turnID)) > 0, true)

	k.begin(api.Event{Type: api.InputMessage, Text: "Count from one to a hundred."})
	k.until("sound", func() bool { return len(k.sound()) > api.OutputRate })
	k.cutOff(500 * time.Millisecond)
	says(k.write("Stop. What is my name?"), "ada")
	equal(t, "usage was told", len(k.usage()) >= 5, true)

	k.voice.Close()
	k = k.another(env)
	says(k.write("Which country did I ask about first?"), "france")
	t.Log(k.logged())
}

// startPeer serves the real thing on loopback. Only its language model is scripted, to show what it was given.
func startPeer(t *testing.T, llm *scripted.LLM) (env []string) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := free.Addr().(*net.TCPAddr)
	free.Close()
	cmd := exec.Command(testkit.Path("scripts", "peer"), "serve", fmt.Sprint(address.Port), tiny.Kit(t).Speech.Voice, llm.URL, "scripted")
	var log bytes.Buffer
	cmd.Stdout, cmd.Stderr = &log, &log
	server, err := proc.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if server.Stop(5 * time.Second); t.Failed() {
			t.Log(log.String())
		}
	})
	testkit.Eventually(t, "the server", func() bool {
		conn, err := net.Dial("tcp", address.String())
		return err == nil && conn.Close() == nil
	})
	return []string{config.Provider.Name + "=" + config.SpeechToSpeech, fmt.Sprintf("%s=ws://%s/v1/realtime", config.SpeechToSpeechURL.Name, address)}
}

// ramble goes on until its reader stops. A model that hung would block the server, which looks for a cancel between words.
func ramble(w http.ResponseWriter, r *http.Request) {
	for words := time.Tick(100 * time.Millisecond); r.Context().Err() == nil; <-words {
		scripted.Text("And so on. ")(w, r)
	}
}

// speak streams pcm as fast as a microphone would.
func (k *talk) speak(pcm []int16) {
	microphone := time.Tick(100 * time.Millisecond)
	for chunk := range slices.Chunk(pcm, api.InputRate/10) {
		<-microphone
		k.stream(chunk)
	}
}

func TestPeer(t *testing.T) {
	if !*peer {
		t.Skip("needs -peer, after scripts/peer install")
	}
	const long = "Once there was a sailor. He crossed seven seas. He came home to a lighthouse."
	llm := scripted.NewLLM(t,
		scripted.Say("Warm."), // the server tries its model as it starts
		scripted.Say("Paris."), scripted.Say("Tokyo and Rome."), scripted.Say("Cairo and Madrid."),
		scripted.Call("call_1", "get_current_time", "{}"), scripted.Say("It is noon."),
		scripted.Say(long), scripted.Say("Very well."),
		ramble, scripted.Say("Quietly."), scripted.Say("Berlin."),
	)
	given := func() string {
		requests := llm.Requests()
		return strings.Join(requests[len(requests)-1].Transcript(), "\n")
	}
	question := func(name string) []int16 { return testkit.Speech(t, "questions/"+name+".wav") }
	env := startPeer(t, llm)
	k := newTalk(t, env)

	t.Log("a question")
	o := k.say(testkit.Speech(t, "question.wav"))
	k.answered(o, "Paris.")
	contains(t, k.heard(), "capital of France")
	equal(t, "it was spoken", len(o.sound) > api.OutputRate/4, true)

	t.Log("a hold at the speed of speech, with a long pause")
	k.press()
	k.speak(slices.Concat(question("japan"), quiet(8*time.Second), question("italy")))
	equal(t, "answered before the release", len(llm.Requests()), 2)
	k.release()
	k.answered(k.outcome(), "Tokyo and Rome.")
	contains(t, k.heard(), "Japan", "Italy")

	t.Log("the like, all at once")
	k.answered(k.say(slices.Concat(question("egypt"), quiet(8*time.Second), question("spain"))), "Cairo and Madrid.")
	contains(t, k.heard(), "Egypt", "Spain")

	t.Log("a discarded recording, a sound that is not speech, and a tool")
	k.press()
	k.speak(question("bees"))
	k.do(api.Event{Type: api.InputCancel})
	equal(t, "discarded", k.say(speech(time.Second)).discarded, api.NoSpeech)
	k.answered(k.write("What time is it?"), "It is noon.")
	contains(t, given(), "France", "Paris.", "Tokyo and Rome.", "What time", "get_current_time", "iso_utc")
	lacks(t, given(), "honey")

	t.Log("interruptions, after an answer's end and before it")
	k.answered(k.say(question("story")), long)
	k.cutOff(time.Duration(len(k.sound())) * time.Second / api.OutputRate / 2)
	k.answered(k.write("Enough."), "Very well.")
	contains(t, given(), "get_current_time", "iso_utc", "It is noon.", "a sailor", "Enough.")
	lacks(t, given(), "lighthouse")
	k.begin(api.Event{Type: api.InputMessage, Text: "Think hard."})
	k.until("sound", func() bool { return len(k.sound()) > 0 })
	k.begin(api.Event{Type: api.InputMessage, Text: "In writing, please.", Silent: true})
	k.answered(k.outcome(), "Quietly.")
	equal(t, "states", k.states(), []string{api.Connecting, api.Connected})
	t.Log(k.logged())

	t.Log("continuous audio")
	k.voice.Close()
	k = k.another(env, continuous)
	k.stream(slices.Concat(quiet(time.Second), question("germany"), quiet(2*time.Second)))
	k.until("a turn", func() bool { return len(k.sent(api.TurnStarted, "")) > 0 })
	k.turnID = k.sent(api.TurnStarted, "")[0].TurnID
	k.answered(k.outcome(), "Berlin.")
	contains(t, k.heard(), "Germany")
}
