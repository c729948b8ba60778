package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/doctor"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/scripted"
	"qwenaudio/internal/testkit/standin"
	"qwenaudio/internal/testkit/toolservers"
	"qwenaudio/internal/usage"
)

// soundlessHome is a home with no sound card, in which `qwenaudio` is the program under test.
func soundlessHome(t *testing.T, env ...string) *testkit.Home {
	path := "PATH=" + filepath.Dir(testkit.Binary(t)) + ":/usr/bin:/bin"
	return testkit.NewHome(t, append(append(testkit.NoSoundCard(t), path), env...)...)
}

// diagnosis is a line for each finding.
func diagnosis(t *testing.T, home *testkit.Home, env ...string) string {
	t.Helper()
	got := run(with(home.Command("doctor", "--json"), env...))
	var report struct {
		OK       bool
		Findings []doctor.Finding
	}
	if err := json.Unmarshal([]byte(got.out), &report); err != nil || report.OK != (got.code == 0) || got.err != "" {
		t.Fatalf("got %+v", got)
	}
	var lines strings.Builder
	for _, f := range report.Findings {
		if fmt.Fprintf(&lines, "%s %s: %s => %s\n", f.Status, f.Check, f.Summary, f.Fix); f.Status == doctor.Fault && (f.Fix == "" || report.OK) {
			t.Errorf("a fault is not handled as one: %+v", f)
		}
	}
	return lines.String()
}

func TestDoctorFindsNoFaultInASoundHomeAndRestoresTheTerminal(t *testing.T) {
	service := standin.Start(t, standin.Options{Dialect: standin.Audio})
	card := testkit.NewSoundCard(t, 48000)
	home := testkit.NewHome(t, append(append(service.Env(), card.Env()...), "AGENT_PROTOCOL=none", "PATH="+filepath.Dir(testkit.Binary(t)))...)
	screen := testkit.StartTerminal(t, home.Command("doctor"))
	if code := screen.Wait(); code != 0 || screen.Altered() != nil {
		t.Errorf("exit %d, and the terminal is left with %v", code, screen.Altered())
	}
	holdsAll(t, screen.Screen(), "ok     terminal  it reports key releases", "microphone: ", "speaker: ", "answers", "not running", "No fault was found.")
	if _, err := os.Stat(dataFile(home, "")); err == nil {
		t.Error("it made the home")
	}
	if len(service.Connections()) != 1 || len(service.Responses()) != 0 || service.Violations() != nil {
		t.Errorf("the service saw %v", service.Frames())
	}
}

func TestDoctorAsksTmux(t *testing.T) {
	cmd := soundlessHome(t).Command()
	cmd.Path, cmd.Args = "/bin/sh", []string{"/bin/sh", "-c", "qwenaudio doctor; read line"}
	testkit.StartTmux(t, cmd).WaitFor("reports no key releases")
}

func TestDoctorNamesEveryFaultWithItsFixAndChangesNothing(t *testing.T) {
	service := standin.Start(t, standin.Options{Dialect: standin.Audio})
	service.Refuse(10, standin.BadKey)
	home := soundlessHome(t, service.Env()...)
	writeData(t, home, "config.env", "QWEN_AUDIO_TALK_MODE=“tap”\nDASHSCOPE_APIKEY=x\nAGENT_PROTOCOL=nobody\n")
	server := strings.TrimPrefix(toolservers.Path(t), "PATH=")
	writeData(t, home, "mcp.json", `{"version":1,"servers":{"gone":{"enabled":true,"command":"no-such-program"},
		"files":{"enabled":true,"command":"mcp-server-filesystem","args":["."],"env":{"PATH":"`+server+`"},"tools":{"read_text_file":{"enabled":true}}}}}`)
	writeData(t, home, "openapi.json", "{")
	node := filepath.Join(home.Dir, "lib/node_modules/qwen-audio-agent")
	for _, err := range []error{
		os.Chmod(dataFile(home, ""), 0o755), os.Chmod(dataFile(home, "config.env"), 0o644), os.MkdirAll(node, 0o700), os.WriteFile(node+"/qwenaudio", nil, 0o700),
		os.Mkdir(dataFile(home, "data"), 0o700), os.WriteFile(dataFile(home, "data/MEMORY.md"), []byte("- Lives in Oslo\n"), 0o600),
		os.WriteFile(dataFile(home, "gateway.lock"), fmt.Appendf(nil, `{"pid":%d,"startedAt":%q}`, os.Getpid(), time.Now().Format(time.RFC3339)), 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	before := everyFile(home)
	holdsAll(t, diagnosis(t, home, "PATH="+node+":/usr/bin:/bin"),
		"note terminal: there is no terminal", "has curly quotes around it => use straight ones", "did you mean DASHSCOPE_API_KEY?",
		"=> qwenaudio config set QWEN_AUDIO_AGENT_MEMORY_PATH "+dataFile(home, "data/MEMORY.md"), "=> chmod go-rwx "+dataFile(home, "config.env"),
		"fault path:", "npm uninstall -g qwen-audio-agent", "fault devices: there is no microphone", "fault gateway: another program's",
		`fault backend: there is no agent called "nobody" => choose from`, "refused the key", "fault tools: gone:", "ok tools: files: 1 of", "openapi.json: line 1")
	expectUntouched(t, home, before)
}

func TestDoctorChecksTheLocalVoiceAndARunningGateway(t *testing.T) {
	llm := scripted.NewLLM(t, scripted.Refuse(http.StatusUnauthorized, "bad key"), scripted.Say("Hi"), scripted.Say("Hi"))
	home := soundlessHome(t, llm.Env()...)
	holdsAll(t, diagnosis(t, home), "fault provider:", "refused the API key", "fault models:", "=> run `qwenaudio models pull")
	gateway := home.Command("gateway", "run")
	if err := with(gateway, "PORT=0").Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { home.StopGateway(); _ = gateway.Wait() })
	testkit.Eventually(t, "the gateway", func() bool { return run(home.Command("gateway", "status")).code == 0 })
	holdsAll(t, diagnosis(t, home), "ok provider:", fmt.Sprintf("ok gateway: running as pid %d", gateway.Process.Pid))
}

func TestATurnShowsInTheWaterfallTheUsageAndTheLogs(t *testing.T) {
	service := standin.Start(t, standin.Options{Dialect: standin.Audio})
	service.Hear("What time is it?")
	service.Reply(standin.Reply{Calls: []standin.Call{{Name: "get_current_time", Arguments: "{}"}}}, standin.Reply{Text: "It is noon."})
	home := testkit.NewHome(t, service.Env()...)
	run(home.Command("doctor", "--turn")).expect(t, 1, "no turn yet")
	home.Run("ask", "--audio", testkit.Path("testdata", "question.wav"), "--out", "answer.wav")

	var turns []doctor.Turn
	if err := json.Unmarshal([]byte(home.Run("doctor", "--turn", "--json")), &turns); err != nil || len(turns) != 1 {
		t.Fatalf("got %v, %v", turns, err)
	}
	holdsAll(t, home.Run("doctor", "--turn", turns[0].ID), "s of speech", "release", "transcript", "first token", "tool get_current_time", "first sound", "done")
	run(home.Command("doctor", "--turn", "nope")).expect(t, 1, `no turn "nope"`)

	var totals []usage.Total
	heard := len(testkit.Speech(t, "question.wav")) * 1000 / testkit.SpeechRate
	if err := json.Unmarshal([]byte(home.Run("usage", "--json")), &totals); err != nil || len(totals) != 1 || totals[0].Calls != 2 || totals[0].HeardMs != heard || totals[0].SpokenMs == 0 {
		t.Errorf("got %+v, %v; %d ms were heard", totals, err, heard)
	}
	holdsAll(t, home.Run("usage"), "ROLE", "voice", "SPOKEN", "·█  peak")
	holdsAll(t, home.Run("logs"), "INFO  gateway turn.done", "turnId="+turns[0].ID)
	if last := home.Run("logs", "-n", "1", "--json"); !json.Valid([]byte(last)) {
		t.Errorf("got %s", last)
	}

	follower := testkit.StartTerminal(t, home.Command("logs", "-f", "-n", "2"))
	follower.WaitFor("gateway")
	writeData(t, home, "logs/tui.log", `{"time":"2020-01-01T00:00:00.000Z","level":"warn","component":"tui","event":"odd","message":"a\u001b[2Jb"}`+"\n")
	follower.WaitFor("odd: a[2Jb")
	if follower.Signal(os.Interrupt); follower.Wait() != 0 {
		t.Error("Ctrl+C is a failure")
	}
}
