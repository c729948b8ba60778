package tui

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
)

// amongFiles runs story in a directory of a few files.
func amongFiles(t *testing.T, story func(s *session, dir string)) {
	dir := t.TempDir()
	t.Chdir(dir)
	if err := os.Mkdir("my docs", 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"notes.txt", "notice.md", "my docs/计划.txt"} {
		if err := os.WriteFile(name, []byte("content"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	converse(t, Options{}, func(s *session) { story(s, dir) })
}

func (s *session) carries(event api.Event, want ...string) {
	s.Helper()
	var got []string
	for _, part := range event.Parts {
		got = append(got, part.Filename)
	}
	if !slices.Equal(got, want) {
		s.Fatalf("%s carries %q, want %q", event.Type, got, want)
	}
}

func TestTabCompletesAPathAndSendingAttachesIt(t *testing.T) {
	amongFiles(t, func(s *session, _ string) {
		s.write("Compare @no")
		s.send(tab)
		s.shows("▸ notes.txt", "notice.md")
		s.send(down, enter)
		s.write("with @m")
		s.send(tab, tab)
		s.shows(`❯ Compare @notice.md with @"my docs/计划.txt"`)
		s.send(enter)
		s.carries(s.sent(api.InputMessage)[0], "notice.md", "计划.txt")
		s.shows("+ notice.md", "+ 计划.txt", "Type a message")

		s.receive(api.Event{Type: api.History, Messages: []api.Message{{TurnID: "0", Role: api.User, Attachments: []string{"old\x1b[2J.png"}}}})
		s.shows("+ old")
	})
}

func TestAFileThatCannotBeAttachedKeepsTheDraft(t *testing.T) {
	amongFiles(t, func(s *session, _ string) {
		s.submit("Read @./gone")
		s.sent()
		s.shows("cannot attach ./gone", "❯ Read @./gone")
		s.send(ctrl('r'))
		s.sent()
		s.shows("cannot attach ./gone", "❯ Read @./gone", "● ready")
	})
}

func TestADroppedFileIsAttachedAndOneHiddenInAPasteIsNot(t *testing.T) {
	amongFiles(t, func(s *session, dir string) {
		log := "see @notice.md and @./gone" + strings.Repeat("\nline", 20)
		s.send(tea.PasteMsg{Content: log}, tea.PasteMsg{Content: "'" + filepath.Join(dir, "notes.txt") + "' "}, enter)
		message := s.sent(api.InputMessage)[0]
		if s.carries(message, "notes.txt"); !strings.HasPrefix(message.Text, log) {
			s.Errorf("sent %q", message.Text)
		}
	})
}

func TestFilesInTheDraftGoWithARecording(t *testing.T) {
	amongFiles(t, func(s *session, _ string) {
		s.write("@notes.txt")
		s.send(ctrl('r'), enter)
		s.carries(s.sent(api.InputParts, api.InputStart, api.InputCommit)[0], "notes.txt")
		s.shows("❯ @notes.txt")
		s.receive(heard(s.turn, "What is this?"))
		s.shows("+ notes.txt", "Type a message")
	})
}

func TestFilesOfADiscardedRecordingDoNotGoWithTheNext(t *testing.T) {
	amongFiles(t, func(s *session, _ string) {
		s.write("@notes.txt")
		s.send(ctrl('r'), esc)
		s.sent(api.InputParts, api.InputStart, api.InputCancel)
		s.send(ctrl('c'), space)
		s.carries(s.sent(api.InputParts, api.InputStart)[0])
	})
}

func TestSpeechIsCapturedWhileItsFilesAreRead(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		line := s.root.line
		turn := line.Record(false, true)
		s.speak(1)
		line.Commit(turn)
		s.wait(0)
		s.sent()
		line.Attach(turn, []api.Part{{Filename: "slow.png"}})
		s.sent(api.InputParts, api.InputStart, api.AudioAppend, api.InputCommit)
	})
}
