package tui

import (
	"bytes"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
)

// A session is the real program between a fake gateway, sound card and store, on
// a fake clock. Each of its methods returns once the program is idle.
type session struct {
	*testing.T
	mu        sync.Mutex // guards root and updates, which timers reach too
	root      *root
	program   *tea.Program
	output    bytes.Buffer
	updates   int
	finished  bool
	clipboard string

	dials   chan error
	link    *fakeLink
	devices *fakeDevices
	store   fakeStore
	gateway *fakeGateway
	home    *fakeHome
	turn    string // the last that the program began
}

// counted counts updates, and leaves drawing to the test.
type counted struct{ s *session }

func (c counted) Init() tea.Cmd  { return c.s.root.Init() }
func (c counted) View() tea.View { return tea.View{} }

func (c counted) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	c.s.mu.Lock()
	defer c.s.mu.Unlock()
	c.s.updates++
	if reflect.TypeOf(msg) == reflect.TypeOf(tea.SetClipboard("")()) {
		c.s.clipboard = fmt.Sprint(msg)
	}
	_, cmd := c.s.root.Update(msg)
	return c, cmd
}

// launch runs story from the first frame, with the dial still unanswered.
func launch(t *testing.T, o Options, story func(*session)) {
	synctest.Test(t, func(t *testing.T) {
		s := &session{T: t, dials: make(chan error), devices: newFakeDevices(), store: fakeStore{make(chan *fakePull, 1)}}
		o.SessionID, o.NewSessionID = "first", func() string { return "second" }
		o.Dial, o.Devices, o.Models, o.Directory = s.dial, s.devices, s.store, "~/src/app"
		o.UseSet = func(set string) api.Hello {
			return api.Hello{World: api.World{Settings: map[string]string{"set": set}}}
		}
		s.useHome(&o)
		s.gateway = &fakeGateway{Gateway: o.Gateway}
		o.Gateway = s.gateway
		ctx, cancel := context.WithCancel(t.Context())
		var err error
		if s.root, err = newRoot(ctx, o); err != nil {
			t.Fatal(err)
		}
		s.program = tea.NewProgram(counted{s}, tea.WithContext(ctx), tea.WithInput(nil), tea.WithOutput(&s.output),
			tea.WithoutRenderer(), tea.WithoutSignalHandler(), tea.WithFPS(10), tea.WithWindowSize(100, 30))
		go func() {
			if _, err := s.program.Run(); err != nil && ctx.Err() == nil {
				t.Errorf("the program failed: %v", err)
			}
			s.finished = true
		}()
		defer time.Sleep(time.Minute) // lets the last timers run out
		defer cancel()
		synctest.Wait()
		story(s)
	})
}

// converse runs story once the voice is ready.
func converse(t *testing.T, o Options, story func(*session)) {
	launch(t, o, func(s *session) {
		s.connect()
		s.voiceReady()
		s.link.take()
		story(s)
	})
}

func (s *session) dial(ctx context.Context, id string) (Link, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-s.dials:
		if err != nil {
			return nil, err
		}
		s.link = newFakeLink(id)
		return s.link, nil
	}
}

func (s *session) connect() { s.answerDial(nil) }

func (s *session) answerDial(err error) {
	s.dials <- err
	synctest.Wait()
}

func (s *session) voiceReady() {
	s.receive(api.Event{Type: api.VoiceConnection, State: api.Connected},
		api.Event{Type: api.VoiceReady, ProviderLabel: "local voice", Model: "small"})
}

func (s *session) receive(events ...api.Event) {
	for _, event := range events {
		s.link.events <- event
	}
	synctest.Wait()
}

func (s *session) send(msgs ...tea.Msg) {
	for _, msg := range msgs {
		s.program.Send(msg)
		synctest.Wait()
	}
}

func (s *session) wait(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

var (
	space = tea.KeyPressMsg{Code: tea.KeySpace, Text: " "}
	enter = tea.KeyPressMsg{Code: tea.KeyEnter}
	esc   = tea.KeyPressMsg{Code: tea.KeyEscape}
	tab   = tea.KeyPressMsg{Code: tea.KeyTab}
	up    = tea.KeyPressMsg{Code: tea.KeyUp}
	down  = tea.KeyPressMsg{Code: tea.KeyDown}

	spaceUp         = tea.KeyReleaseMsg{Code: tea.KeySpace}
	reportsReleases = tea.KeyboardEnhancementsMsg{Flags: ansi.KittyDisambiguateEscapeCodes | ansi.KittyReportEventTypes}
)

func ctrl(letter rune) tea.KeyPressMsg { return tea.KeyPressMsg{Code: letter, Mod: tea.ModCtrl} }

func (s *session) write(text string) {
	for _, r := range text {
		s.send(tea.KeyPressMsg{Code: r, Text: string(r)})
	}
}

func (s *session) submit(text string) {
	s.write(text)
	s.send(enter)
}

// ask types a message, and returns its turn.
func (s *session) ask(text string) string {
	s.Helper()
	s.submit(text)
	s.sent(api.InputMessage)
	return s.turn
}

func (s *session) speak(pcm ...int16) { s.devices.sink(pcm) }

func (s *session) sound(change func(*audio.Status)) {
	s.devices.change(func() { change(&s.devices.status) })
	synctest.Wait()
}

func (s *session) view() tea.View {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.root.View()
}

func (s *session) screen() string { return ansi.Strip(s.view().Content) }

func (s *session) shows(texts ...string) {
	s.Helper()
	for _, text := range texts {
		if screen := s.screen(); !strings.Contains(screen, text) {
			s.Fatalf("the screen lacks %q:\n%s", text, screen)
		}
	}
}

func (s *session) hides(texts ...string) {
	s.Helper()
	for _, text := range texts {
		if screen := s.screen(); strings.Contains(screen, text) {
			s.Fatalf("the screen shows %q:\n%s", text, screen)
		}
	}
}

// sent checks what the gateway got since the last check, and returns it.
func (s *session) sent(want ...api.Type) []api.Event {
	s.Helper()
	// Any key may tell the gateway that the user is there.
	events := slices.DeleteFunc(s.link.take(), func(e api.Event) bool { return e.Type == api.Presence && !slices.Contains(want, e.Type) })
	var got []api.Type
	for _, event := range events {
		if got = append(got, event.Type); event.Type == api.InputStart || event.Type == api.InputMessage {
			s.turn = event.TurnID
		}
	}
	if !slices.Equal(got, want) {
		s.Fatalf("the gateway got %v, want %v", got, want)
	}
	return events
}

func heard(turn, text string) api.Event {
	return api.Event{Type: api.TranscriptFinal, Role: api.User, TurnID: turn, Content: text}
}

func delta(turn, text string) api.Event {
	return api.Event{Type: api.TranscriptDelta, Role: api.Assistant, TurnID: turn, Content: text}
}

func answered(turn, text string) api.Event {
	return api.Event{Type: api.TranscriptFinal, Role: api.Assistant, TurnID: turn, Content: text}
}

func speech(turn string, pcm ...int16) api.Event {
	return api.Event{Type: api.AudioDelta, TurnID: turn, ResponseID: "for " + turn, Audio: audio.Bytes(pcm)}
}

func done(turn string) api.Event { return api.Event{Type: api.TurnDone, TurnID: turn} }
