//go:build linux

package chaos

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
	"qwenaudio/internal/testkit/standin"
	"qwenaudio/internal/testkit/tiny"
)

const ready = "● ready"

var anyWord = regexp.MustCompile(`w\d+x`)

// A machine is one user's, with a stand-in for the cloud voice and the scripted agent.
type machine struct {
	*testing.T
	home    *testkit.Home
	service *standin.Server
	link    *link
	card    *testkit.SoundCard
	screen  *testkit.Terminal
	tui     *exec.Cmd
	// localVoice is the settings that choose it.
	localVoice []string

	fileLimit atomic.Pointer[int64]
	words     atomic.Int64
}

func newMachine(t *testing.T, env ...string) *machine {
	// A link that is cut in mid-frame looks like the client's mistake.
	m := &machine{T: t, service: standin.Start(t, standin.Options{Dialect: standin.Audio, AllowViolations: true})}
	m.link = newLink(t, m.service.URL)
	programs := t.TempDir()
	must(t, os.WriteFile(filepath.Join(programs, "notify-send"), []byte("#!/bin/sh\n"), 0o700))
	own := []string{"QWEN_AUDIO_REALTIME_BASE_URL=" + m.link.URL, "PATH=" + programs + ":" + os.Getenv("PATH")}
	m.home = testkit.NewHome(t, slices.Concat(m.service.Env(), agents.Scripted(t), own, env)...)
	return m
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (m *machine) data(elements ...string) string {
	return filepath.Join(m.home.Dir, "data", filepath.Join(elements...))
}

// word is one that has not been used, and is part of no other.
func (m *machine) word() string { return fmt.Sprintf("w%dx", m.words.Add(1)) }

// try runs a command that may fail, though never by hanging or crashing. It is safe from any goroutine.
func (m *machine) try(cmd *exec.Cmd) (output string, err error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := m.limited(cmd).Start(); err != nil {
		m.Error(err)
		return "", err
	}
	defer time.AfterFunc(testkit.Patience, func() {
		m.Errorf("%v hangs", cmd.Args[1:])
		_ = cmd.Process.Kill()
	}).Stop()
	if err = cmd.Wait(); strings.Contains(stderr.String(), "goroutine ") {
		m.Errorf("%v crashed: %s", cmd.Args[1:], &stderr)
	}
	if err != nil {
		err = fmt.Errorf("%w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(stdout.String()), err
}

func (m *machine) run(args ...string) (string, error) { return m.try(m.home.Command(args...)) }

func (m *machine) tasks() (tasks []api.Task) {
	must(m.T, json.Unmarshal([]byte(m.home.Run("tasks", "list", "--all", "--json")), &tasks))
	return tasks
}

// askAloud is a spoken turn with the real models, as far as the answer's first sound. It is safe from any goroutine.
func (m *machine) askAloud() error {
	var said bytes.Buffer
	cmd := m.home.Command("ask", "--json", "--audio", testkit.Path("testdata", "question.wav"), "--out", filepath.Join(m.home.Dir, "answer.wav"))
	cmd.Env, cmd.Stderr = append(cmd.Env, m.localVoice...), &said
	printed, err := cmd.StdoutPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		return err
	}
	for events, event := json.NewDecoder(printed), new(api.Event); events.Decode(event) == nil; {
		if event.Type == api.AudioDelta {
			_, _ = cmd.Process.Kill(), cmd.Wait()
			return nil
		}
	}
	return fmt.Errorf("no sound (%w): %s", cmd.Wait(), &said)
}

func (m *machine) installModels() {
	m.localVoice = []string{
		"QWEN_AUDIO_REALTIME_PROVIDER=local", "QWEN_AUDIO_LOCAL_MODELS=tiny", "QWEN_AUDIO_MODEL_DIR=" + tiny.Dir(m), "QWEN_AUDIO_LOCAL_FIRST_STAGE=never",
	}
}

func (m *machine) openTUI() {
	if m.card == nil {
		m.card = testkit.NewSoundCard(m, testkit.SpeechRate)
	}
	m.tui = m.home.Command("tui", "--session", "chaos")
	m.tui.Env = append(m.tui.Env, m.card.Env()...)
	m.screen = testkit.StartTerminal(m, m.tui)
	m.screen.WaitFor(ready)
}

func (m *machine) submit(text string) {
	m.screen.Type(text)
	m.screen.Tap(testkit.Enter)
}

// converse types a question, and waits for an answer below it.
func (m *machine) converse() {
	m.Helper()
	question := m.word()
	m.submit(question)
	m.awaitAnswer(question)
}

func (m *machine) awaitAnswer(question string) {
	m.Helper()
	answered := regexp.MustCompile(`(?s)` + question + `.*` + regexp.QuoteMeta(standin.DefaultReply))
	testkit.Eventually(m, "the answer to "+question, func() bool { return answered.MatchString(m.screen.Screen()) })
}

// speak holds the talk key until the provider has had sound from the microphone.
func (m *machine) speak() {
	m.Helper()
	defer m.screen.Hold(testkit.Space)()
	m.screen.WaitFor("listening")
	m.card.Say(standin.Tone(600*time.Millisecond, testkit.SpeechRate))
}

// wantNoOrphans ends the product in the ordinary way, and waits for all of it to go.
func (m *machine) wantNoOrphans() {
	m.home.StopGateway()
	var left []process
	defer func() {
		for _, p := range left {
			m.Errorf("left behind: %v", p)
			p.signal(syscall.SIGKILL)
		}
	}()
	testkit.Eventually(m, "every process to end", func() bool {
		orphans(0)
		left = ours(ofTheProduct)
		return len(left) == 0
	})
}
