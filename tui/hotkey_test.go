package tui

import (
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/attach"
	"qwenaudio/internal/tmux"
	"qwenaudio/tui/remote"
)

type fakeHotkeys struct {
	mu      sync.Mutex
	reports []string
}

func (*fakeHotkeys) Serve(func(any)) {}

func (h *fakeHotkeys) Report(_ remote.Call, r remote.Report, _ bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if r.State != remote.Unchanged {
		h.reports = append(h.reports, strings.TrimSpace(string(r.State)+" "+r.Text+r.Problem+strings.Join(r.Attached, ", ")))
	}
}

func withHotkeys(t *testing.T, story func(*session)) {
	converse(t, Options{Hotkeys: &fakeHotkeys{}}, story)
}

// reported checks what the user was told since the last check.
func (s *session) reported(want ...string) {
	s.Helper()
	h := s.root.options.Hotkeys.(*fakeHotkeys)
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.Equal(h.reports, want) {
		s.Fatalf("reported %q, want %q", h.reports, want)
	}
	h.reports = nil
}

func order(verb remote.Verb) remote.Call { return remote.Call{Order: remote.Order{Verb: verb}} }

var intoAPane = remote.Call{Order: remote.Order{Verb: remote.Toggle, TypeInto: &tmux.Place{Pane: "%1"}}}

func TestAHotkeySaysListeningOnlyOnceTheMicrophoneIsOpen(t *testing.T) {
	withHotkeys(t, func(s *session) {
		s.devices.asleep = true
		s.send(tab, order(remote.Toggle))
		s.reported()
		s.sound(func(status *audio.Status) { status.Mic = audio.MicOpen })
		s.wait(2 * time.Second)
		s.send(order(remote.Start), order(remote.Toggle))
		s.sent(api.InputStart, api.InputCommit)
		s.reported("listening", "listening", "sent")
	})
}

func TestAHeldHotkeyIsOneRecording(t *testing.T) {
	withHotkeys(t, func(s *session) {
		s.send(order(remote.Toggle))
		s.wait(500 * time.Millisecond)
		for range 40 {
			s.send(order(remote.Toggle))
			s.wait(90 * time.Millisecond)
		}
		s.sent(api.InputStart)
		s.wait(time.Second)
		s.sent(api.InputCommit)
		s.reported("listening", "sent")
	})
}

func TestAHotkeyAndTheKeysEndEachOthersRecordings(t *testing.T) {
	withHotkeys(t, func(s *session) {
		s.send(order(remote.Stop), order(remote.Start), esc, order(remote.Start), order(remote.Cancel))
		s.sent(api.InputStart, api.InputCancel, api.InputStart, api.InputCancel)
		s.reported("listening", "cancelled", "listening", "cancelled")
		s.send(space, order(remote.Toggle))
		s.sent(api.InputStart, api.InputCommit)
		s.reported("sent")
		s.wait(2 * time.Second)
		s.submit("/mute")
		s.send(order(remote.Toggle))
		if h := s.root.options.Hotkeys.(*fakeHotkeys); len(h.reports) != 1 || !strings.Contains(h.reports[0], "/mute") {
			s.Fatalf("reported %q", h.reports)
		}
	})
}

func TestWordsForAPaneStayOutOfTheDraft(t *testing.T) {
	withHotkeys(t, func(s *session) {
		dictate := func() {
			s.wait(2 * time.Second)
			s.send(intoAPane)
			s.wait(2 * time.Second)
			s.send(intoAPane)
			s.sent(api.InputStart, api.InputCommit)
			s.reported("listening", "writing")
		}
		dictate()
		s.transcribe(s.turn, "git status\n")
		s.reported("typed git status")
		s.hides("git status")
		dictate()
		s.receive(dictated(api.Event{Type: api.TranscriptDiscard, TurnID: s.turn, Reason: api.NoSpeech}, done(s.turn))...)
		s.reported("failed No speech was heard.")
	})
}

func TestAForgottenRecordingIsNeitherSentNorTyped(t *testing.T) {
	withHotkeys(t, func(s *session) {
		s.send(order(remote.Toggle))
		s.wait(5 * time.Minute)
		s.sent(api.InputStart, api.InputCancel)
		s.send(intoAPane)
		s.wait(5 * time.Minute)
		s.sent(api.InputStart, api.InputCommit)
		s.transcribe(s.turn, "a long thought")
		s.shows("left open for 5 minutes", "❯ a long thought")
	})
}

// inChangedRepository runs story where change makes the diff end with a word.
func inChangedRepository(t *testing.T, story func(s *session, change func(word string))) {
	t.Chdir(t.TempDir())
	sh := func(script string) {
		if out, err := exec.Command("sh", "-ec", script).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	sh("git init -q; echo one >file; git add file")
	withHotkeys(t, func(s *session) { story(s, func(word string) { sh("echo " + word + " >file") }) })
}

func (s *session) quotes(event api.Event, want string) {
	s.Helper()
	if _, files, _ := attach.Unpack(event.Parts); len(files) != 1 || !files[0].Quote || !strings.HasSuffix(string(files[0].Data), want+"\n") {
		s.Fatalf("%s carries %+v, want %q", event.Type, files, want)
	}
}

func TestATypedMessageTakesOnlyTheQuoteThatWasShown(t *testing.T) {
	inChangedRepository(t, func(s *session, change func(string)) {
		s.write("Review @d")
		s.send(tab)
		s.shows("❯ Review @diff", "+ @diff · 7 lines", "│ +one")
		s.send(enter)
		s.quotes(s.sent(api.InputMessage)[0], "+one")
		s.hides("│ +one")

		s.write("@diff again")
		change("two")
		s.send(enter)
		s.sent()
		s.shows("│ +two", "enter sends it")
		change("three")
		s.send(enter)
		s.quotes(s.sent(api.InputMessage)[0], "+two")
	})
}

func TestAQuoteGoesWithARecording(t *testing.T) {
	inChangedRepository(t, func(s *session, change func(string)) {
		s.write("@diff")
		change("two")
		s.send(ctrl('r'))
		s.shows("│ +two")
		s.send(enter)
		s.quotes(s.sent(api.InputParts, api.InputStart, api.InputCommit)[0], "+two")
		s.receive(heard(s.turn, "What is this?"))
		s.shows("+ changes.diff", "Type a message")

		s.send(remote.Call{Order: remote.Order{Verb: remote.Start, Attach: []attach.Source{attach.Diff}}})
		s.quotes(s.sent(api.InputParts, api.InputStart)[0], "+two")
		s.reported("listening @diff · 7 lines")
	})
}

func TestAQuoteThatWasBackedOutOfGoesWithNoHandsFreeTurn(t *testing.T) {
	inChangedRepository(t, func(s *session, _ func(string)) {
		s.submit("/handsfree")
		s.write("@diff")
		s.link.take()
		s.send(ctrl('r'), esc)
		s.carries(s.sent(api.InputParts, api.InputStart, api.InputCancel, api.InputParts)[3])
	})
}
