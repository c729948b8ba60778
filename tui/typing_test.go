package tui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
)

func TestComposeSeveralLinesAndRecallThem(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.write("yes or no?")
		s.send(ctrl('j'))
		s.submit("two")
		if got := s.sent(api.InputMessage)[0].Text; got != "yes or no?\ntwo" {
			s.Fatalf("sent %q", got)
		}
		s.write("unsent")
		s.send(up)
		s.shows("❯ yes or no?")
		s.send(down)
		s.shows("❯ unsent")
		s.send(ctrl('d'), esc, esc)
		s.shows("❯ unsent")
		s.send(ctrl('c'), up)
		s.shows("❯ unsent")
		if s.send(ctrl('c'), ctrl('c')); !s.finished {
			s.Error("ctrl+c on an empty draft did not quit")
		}
	})
}

func TestCursorFollowsWideCharacters(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.send(tea.WindowSizeMsg{Width: 60, Height: 16})
		for _, text := range []string{"你好a", strings.Repeat("世界", 80) + "完"} {
			s.write(text)
			cursor := s.view().Cursor
			before := ansi.Truncate(strings.Split(s.screen(), "\n")[cursor.Y], cursor.X, "")
			if !strings.HasSuffix(before, text[len(text)-4:]) {
				s.Errorf("the cursor stands after %q:\n%s", before, s.screen())
			}
		}
	})
}

func TestPaste(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.send(tea.PasteMsg{Content: " one\r\ntwo\x1b"})
		s.sent()
		long := strings.Repeat("\n\tcode", 12_000)
		s.send(tea.PasteMsg{Content: long})
		s.shows("two[paste 1: 72000 characters]")
		s.send(enter)
		if got := s.sent(api.InputMessage)[0].Text; got != "one\ntwo"+long {
			s.Errorf("sent %d bytes, starting %.20q", len(got), got)
		}

		s.send(tea.PasteMsg{Content: long + long})
		s.shows("Too long", "Type a message")
		s.send(tea.PasteMsg{Content: long}, tea.PasteMsg{Content: long}, enter)
		s.shows("Too long", "[paste 2:")
		s.sent()
	})
}

func TestCommands(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.write("/mo")
		s.shows("▸ /models")
		s.send(tab)
		s.shows("❯ /models")
		s.send(ctrl('c'))

		s.submit("/nope")
		s.shows("There is no command /nope", "❯ /nope")
		s.send(ctrl('c'))
		s.submit("/new idea")
		s.shows("/new takes nothing after it", "❯ /new idea")
		s.send(ctrl('c'))
		s.ask("/etc/hosts is what?")
		s.submit("/x")
		s.sent(api.Interrupt)

		s.submit("/h")
		s.shows("Keys", "ctrl+r")
		s.send(esc)
		s.write("/")
		s.send(down, enter)
		s.shows("Answers are shown, not spoken")
		if s.submit("/q"); !s.finished {
			s.Error("/q did not quit")
		}
	})
}

func TestKeyMonitorShowsEventsAndObeysNone(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.submit("/keys")
		s.shows("reports no releases")
		s.send(reportsReleases, space)
		s.wait(250 * time.Millisecond)
		s.send(spaceUp)
		s.shows("reports releases", "press     space", "250 ms  release   space")
		s.sent()
	})
}

func TestControlKeyTalksFromHelp(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.write("?")
		s.send(ctrl('r'))
		s.sent(api.InputStart)
		s.shows("listening", "Type a message")
	})
}

func TestNewConversation(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.ask("old words")
		s.submit("/new")
		s.connect()
		s.sent(api.Connect)
		s.hides("old words", "lost")
		if s.link.session != "second" {
			s.Errorf("joined %q", s.link.session)
		}
	})
}

func TestCopy(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.send(ctrl('y'))
		s.shows("no answer to copy")
		s.receive(answered("a", "Run `ls`."))
		s.submit("/copy")
		s.wait(time.Second)
		if !strings.Contains(s.output.String(), ansi.SetSystemClipboard("Run `ls`.")) {
			s.Errorf("the terminal got %q", &s.output)
		}
	})
}

func pastTurns(turns int) api.Event {
	event := api.Event{Type: api.History}
	for i := range turns {
		turn := fmt.Sprint(i)
		event.Messages = append(event.Messages,
			api.Message{TurnID: turn, Role: api.User, Content: "question " + turn + "."},
			api.Message{TurnID: turn, Role: api.Assistant, Content: "answer " + turn + "."})
	}
	return event
}

func TestHistoryIsNotDoubled(t *testing.T) {
	launch(t, Options{}, func(s *session) {
		s.submit("early")
		s.connect()
		s.sent(api.Connect, api.InputMessage)
		s.receive(pastTurns(1), heard(s.turn, "early"), answered(s.turn, "bird"), done(s.turn))
		again := pastTurns(1)
		again.Messages = append(again.Messages,
			api.Message{TurnID: "missed", Role: api.User, Content: "between"},
			api.Message{TurnID: s.turn, Role: api.User, Content: "early"},
			api.Message{TurnID: s.turn, Role: api.Assistant, Content: "bird"},
			api.Message{TurnID: "later", Role: api.User, Content: "after"})
		s.receive(again)
		const want = "~/src/app you question 0. qwen answer 0. you between you early qwen bird you after ⠋"
		if got := strings.Join(strings.Fields(s.screen()), " "); !strings.Contains(got, want) {
			s.Errorf("the screen reads %s", got)
		}
	})
}

func TestScrollbackStaysPutWhileTextArrives(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.receive(pastTurns(5000))
		s.shows("answer 4999.")
		s.send(tea.KeyPressMsg{Code: tea.KeyPgUp}, tea.MouseWheelMsg{Button: tea.MouseWheelUp})
		before := s.screen()
		s.hides("answer 4999.")
		if s.receive(answered("new", "fresh")); s.screen() != before {
			s.Errorf("the view moved:\n%s", s.screen())
		}
		s.send(tea.KeyPressMsg{Code: tea.KeyHome, Mod: tea.ModCtrl})
		s.shows("question 0.", "esc latest")
		s.send(esc)
		s.shows("fresh")
	})
}

func TestAFrameCostsTheSameAt5000Turns(t *testing.T) {
	allocations := func(turns int) (n float64) {
		converse(t, Options{}, func(s *session) {
			s.receive(pastTurns(turns))
			n = testing.AllocsPerRun(5, func() { s.view() })
		})
		return n
	}
	if few, many := allocations(50), allocations(5000); many > 1.2*few {
		t.Errorf("a frame allocates %v times at 50 turns, and %v at 5,000", few, many)
	}
}

func TestOutsideTextCannotDriveTheTerminal(t *testing.T) {
	const text = "a\x1b]52;c;Zm9v\ab\x1b[8mc\u009b8m\u202ed"
	converse(t, Options{}, func(s *session) {
		s.receive(heard("1", text), delta("1", text), answered("2", text),
			api.Event{Type: api.ToolDone, Tool: &api.ToolCall{Name: text}},
			api.Event{Type: api.Error, Message: text},
			api.Event{Type: api.VoiceReady, Model: text, ProviderLabel: text},
			api.Event{Type: api.VoiceDeactivated, Holder: &api.Holder{Label: text}},
			api.Event{Type: api.VoiceConnection, State: api.Unavailable, Message: text})
		s.sound(func(status *audio.Status) {
			status.Input = audio.Condition{Fault: audio.OpenFailed, Device: text, Detail: text}
		})
		for _, sequence := range []string{"\x1b]52", "\a", "\x1b[8m", "\u009b", "\u202e"} {
			if strings.Contains(s.view().Content, sequence) {
				s.Errorf("%q reached the terminal", sequence)
			}
		}
	})
}
