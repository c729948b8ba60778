package tui

import (
	"errors"
	"flag"
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/models"
)

var update = flag.Bool("update", false, "rewrite the golden screens and the manual's tables")

const richAnswer = "Use **`time.Ticker`**, and stop it when you are done. The [package page](https://pkg.go.dev/time) has the details.\n\n" +
	"```go\nticker := time.NewTicker(time.Second)\ndefer ticker.Stop() // frees it\n```\n\n" +
	"- A ticker drops ticks for a slow reader.\n- A timer fires once.\n\n" +
	"| Type | Fires |\n|---|---|\n| Timer | once |\n| Ticker | again and again |"

var scenes = map[string]func(*session){
	"welcome": func(s *session) {
		s.receive(api.Event{Type: api.VoiceReady, ProviderLabel: "local voice", Model: "tiny", Note: api.TrialModels})
	},
	"listening": func(s *session) {
		s.receive(heard("1", "现在几点了？"), api.Event{Type: api.ToolDone, TurnID: "1", Tool: &api.ToolCall{Name: "get_current_time", DurationMs: 2}},
			answered("1", "现在是下午三点二十分。"+strings.Repeat("这句话很长，窄窗口里需要换行。", 3)))
		s.send(reportsReleases, space)
		for _, level := range []float64{0.2, 0.5, 0.9, 0.6, 0.8, 0.3} {
			s.sound(func(status *audio.Status) { status.Level = level })
			s.wait(80 * time.Millisecond)
		}
		s.sent(api.InputStart)
		s.receive(api.Event{Type: api.TranscriptDelta, Role: api.User, TurnID: s.turn, Content: "And in Tokyo", Replace: true})
	},
	"speaking": func(s *session) {
		turn := s.ask("How do I do something every second in Go?")
		s.receive(delta(turn, richAnswer), speech(turn, 1))
		s.write("And to stop it")
		s.send(ctrl('j'))
		s.write("early?")
	},
	"faults": func(s *session) {
		s.sound(func(status *audio.Status) { status.Input.Fault, status.Output.Fault = audio.NoDevice, audio.NoDevice })
		s.receive(heard("1", "Tell me a story."), delta("1", "Once upon a"), api.Event{Type: api.ResponseInterrupted, TurnID: "1"},
			api.Event{Type: api.VoiceConnection, State: api.Unavailable, Message: "the speech worker ended"})
	},
	"switch": func(s *session) {
		s.cloudReady(plus, "longanqian")
		s.submit("/voice")
		s.submit("/model " + flash)
		s.cloudReady(flash, "longanqian")
		s.write("/model ")
	},
	"refused": func(s *session) {
		s.cloudReady(plus, "longanqian")
		s.receive(heard("1", "Hello?"), answered("1", "Hello. What can I do for you?"))
		s.submit("/model qwen-audio-9-realtime")
		s.receive(unavailable(api.ProviderRefused, `Qwen Audio has no model "qwen-audio-9-realtime" for this key: choose another with /model or QWEN_AUDIO_REALTIME_MODEL`))
	},
	"dropped": func(s *session) {
		s.cloudReady(plus, "longanqian")
		s.receive(api.Event{Type: api.Warning, Message: "this conversation is not being stored: the disk is full"})
		turn := s.ask("What is in these?")
		question := heard(turn, "What is in these?")
		question.Attachments = []string{"chart.png", "notes.txt"}
		s.receive(started(turn), question, delta(turn, "The chart shows"), failure(turn, api.AnswerDropped, brokeOff), done(turn))
	},
	"no-network": func(s *session) {
		s.cloudReady(plus, "longanqian")
		s.receive(answered("1", "It is three o'clock."), untranscribed("1"), unavailable(api.NetworkDown, noNetwork))
	},
	"commands": func(s *session) {
		s.receive(pastTurns(8))
		s.write("/")
	},
	"tasks-empty":    noTasksYet,
	"tasks-running":  aDaysWork,
	"tasks-result":   readingAResult,
	"tasks-changes":  readingChanges,
	"tasks-new":      addingATask,
	"tasks-help":     func(s *session) { s.send(tab); s.write("?") },
	"approve-run":    askedToRun,
	"approve-diff":   askedToEdit,
	"approve-typing": askedWhileTyping,
	"help":           func(s *session) { s.write("?") },
	"offers":         func(s *session) { s.receive(modelsMissing) },
	"settings":       func(s *session) { s.find("sound and keys") },
	"settings-pick": func(s *session) {
		s.find("input_device")
		s.send(enter)
	},
	"usage": func(s *session) { s.submit("/usage") },
	"download": func(s *session) {
		s.receive(modelsMissing)
		s.send(enter)
		pull := s.pulling("standard")
		pull.Plan(s.store.Offers(models.Choice{})[0].Parts)
		pull.report(halfway)
	},
	"download-failed": func(s *session) {
		s.receive(modelsMissing)
		s.send(enter)
		s.pulling("standard").finish(models.Result{}, errors.New("the hub cannot be reached: connection refused"))
	},
}

func TestWholeScreens(t *testing.T) {
	sizes := map[string][]tea.WindowSizeMsg{
		"en": {{Width: 60, Height: 16}, {Width: 120, Height: 35}, {Width: 200, Height: 20}},
		"zh": {{Width: 60, Height: 16}},
	}
	for name, scene := range scenes {
		t.Run(name, func(t *testing.T) {
			var got strings.Builder
			for _, language := range []string{"en", "zh"} {
				converse(t, Options{Language: language}, func(s *session) {
					scene(s)
					for _, size := range sizes[language] {
						s.send(size)
						fmt.Fprintf(&got, "=== %s %dx%d\n", language, size.Width, size.Height)
						for line := range strings.Lines(s.screen()) {
							got.WriteString(strings.TrimRight(line, " \n") + "\n")
						}
					}
				})
			}
			checkFile(t, filepath.Join("testdata", name+".golden"), got.String())
		})
	}
}

func checkFile(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("%s is out of date (%v); `go test ./tui -update` rewrites it:\n%s", path, err, diff)
	}
}

func TestEveryScreenFitsAnyWindow(t *testing.T) {
	for name, scene := range scenes {
		converse(t, Options{Language: "zh"}, func(s *session) {
			scene(s)
			for _, width := range []int{2, 9, 41, 61, 400} {
				for _, height := range []int{1, 5, 9, 19, 70} {
					s.send(tea.WindowSizeMsg{Width: width, Height: height})
					lines := strings.Split(s.screen(), "\n")
					for _, line := range lines {
						if len(lines) != height || ansi.StringWidth(line) > width {
							s.Fatalf("%s does not fit %dx%d:\n%s", name, width, height, s.screen())
						}
					}
				}
			}
		})
	}
}

func TestALightBackgroundRecoloursWhatIsOnScreen(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.receive(answered("1", richAnswer))
		s.send(tea.BackgroundColorMsg{Color: color.Black})
		dark := s.view().Content
		s.send(tea.BackgroundColorMsg{Color: color.White})
		light := s.view().Content
		for _, sequence := range strings.Split(dark, "\x1b[")[1:] {
			if colour, _, _ := strings.Cut(sequence, "m"); strings.Contains(colour, "38;2") && strings.Contains(light, colour) {
				s.Fatalf("the dark theme's %s is still in use", colour)
			}
		}
	})
}
