package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
)

var left = tea.KeyPressMsg{Code: tea.KeyLeft}

func goSources() []api.Citation {
	return []api.Citation{
		{Number: 1, Title: "Ten things about Go", URL: "https://blog.example/go", Source: "blog.example", Snippet: "A list of what is new."},
		{
			Number: 2, Title: "Go release history", URL: "https://go.example/doc/release?a=1&b=$(id)", Source: "go.example", PublishedAt: "2026-08-12T10:00:00Z",
			Snippet: "Each major release is supported until there are two newer ones. This page lists the changes between them.",
			Read:    true, Text: "Release history\n\n" + strings.Repeat("This release has fixes to the compiler and the runtime. ", 12),
		},
		{Number: 3, Title: "我们的升级计划", URL: "qwenaudio:note/2026-07-01.md", PublishedAt: "2026-07-01", Snippet: "我们决定等新版本发布一个月之后再升级。"},
	}
}

func (s *session) searched(turn string) {
	s.receive(heard(turn, "Is the new Go out?"),
		toolNews(api.ToolDone, turn, api.ToolCall{ID: "a", Name: "web_search", Subject: "go release", SentTo: "so.com", DurationMs: 420}, goSources()...))
	s.cited(turn, "It came out in August [2]. You meant to wait a month [3]. Shall I upgrade?", goSources()...)
}

func (s *session) cited(turn, answer string, citations ...api.Citation) {
	final := answered(turn, answer)
	final.Citations = citations
	s.receive(final, done(turn))
}

func (s *session) copied(text string) {
	s.Helper()
	if s.clipboard != text {
		s.Fatalf("the clipboard has %q, want %q", s.clipboard, text)
	}
}

// fakeProgram puts a script on the PATH under each name, and returns its directory.
func fakeProgram(t *testing.T, script string, names ...string) string {
	dir := t.TempDir()
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	return dir
}

func TestOnlyWebSourcesAreOpened(t *testing.T) {
	dir := fakeProgram(t, `printf '%s\n' "$@" >> "${0%/*}/opened"; exit 3`, "xdg-open", "open")
	converse(t, Options{}, func(s *session) {
		s.write("draft")
		s.cited("1", "See [2].", append(goSources()[1:], api.Citation{Number: 4, Title: "Keys", URL: "file:///etc/passwd"})...)
		s.send(ctrl('l'))
		if !s.view().KeyboardEnhancements.ReportAllKeysAsEscapeCodes {
			s.Error("some kitty versions would send Enter twice")
		}
		s.write("c")
		s.copied(goSources()[1].URL)
		s.write("o")
		s.shows("No browser opened")
		s.write("jo")
		s.shows("╭─ [3] 我们的升级计划")
		s.send(esc)
		s.write("jo")
		s.send(esc, esc)
		s.write("!")
		s.shows("❯ draft!")
	})
	if opened, _ := os.ReadFile(filepath.Join(dir, "opened")); string(opened) != goSources()[1].URL+"\n" {
		t.Errorf("opened %q", opened)
	}
}

func TestSourcesAreHyperlinksThatCarryNothingElse(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.cited("1", "See.",
			api.Citation{Number: 1, Title: "中\x1b[2J", URL: "https://a.example/?q=中 文", Source: "\x1b]0;x\a", Snippet: "\x1b[8m", PublishedAt: "\x1b[9m"},
			api.Citation{Number: 2, Title: "b", URL: "https://b.example/\x1b\\\x1b[2J"}, api.Citation{Number: 3, Title: "c", URL: "javascript:alert(1)"})
		for _, msg := range []tea.Msg{nil, tea.WindowSizeMsg{Width: 60, Height: 16}, ctrl('l'), enter} {
			s.send(msg)
			drawn := s.view().Content
			if links := strings.Count(drawn, "\x1b]8;;"); links != 2 || !strings.Contains(drawn, "\x1b]8;;https://a.example/?q=%E4%B8%AD%20%E6%96%87\a") {
				s.Errorf("wrong links in %q", drawn)
			}
			for _, sequence := range []string{"\x1b[2J", "\x1b]0", "\x1b[8m", "\x1b[9m"} {
				if strings.Contains(drawn, sequence) {
					s.Errorf("%q reached the terminal", sequence)
				}
			}
		}
	})
}

func TestThePaneFollowsTheAnswerInView(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		var past []api.Message
		for i := range 40 {
			page := api.Citation{Number: 1, Title: fmt.Sprintf("Page %d.", i), URL: "https://a.example/"}
			past = append(past, api.Message{TurnID: fmt.Sprint(i), Role: api.Assistant, Content: fmt.Sprintf("Answer %d [1].", i), Citations: []api.Citation{page}})
		}
		s.receive(api.Event{Type: api.History, Messages: past})
		s.shows("Page 39.")
		s.send(tea.KeyPressMsg{Code: tea.KeyHome, Mod: tea.ModCtrl})
		s.shows("Answer 10 ", "Page 10.")
		s.send(ctrl('l'), left, left)
		s.shows("Page 8.")
		s.send(space)
		s.shows("listening", "Page 39.")
	})
}

func TestEverySourceCanBeReachedInASmallWindow(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		var many []api.Citation
		for i := range 16 {
			many = append(many, api.Citation{Number: i + 1, Title: fmt.Sprintf("Page %d.", i+1), URL: "https://a.example/", Snippet: strings.Repeat(fmt.Sprintf("about%d ", i+1), 40)})
		}
		s.cited("1", "It says so [12, 9].", many...)
		s.shows("[9] Page 9.", "[12] Page 12.", "about12")
		s.send(tea.WindowSizeMsg{Width: 60, Height: 16})
		s.shows("It says so", "[9] Page 9.", "[12] Page 12.", "+14 more")
		s.cited("2", "No marks.", many...)
		s.shows("[3] Page 3.", "+13 more")
		s.send(ctrl('l'))
		for _, c := range many {
			s.shows(c.Title, c.Snippet[:20])
			s.send(down)
		}
	})
}

func TestAFrameWithSourcesAndTasksCostsTheSameAt5000Turns(t *testing.T) {
	allocations := func(turns int) (n float64) {
		converse(t, Options{}, func(s *session) {
			past := pastTurns(turns)
			for i := range past.Messages {
				past.Messages[i].Citations = goSources()
			}
			s.receive(past, taskNews(spokenTask(1, "now", "Slow work")))
			s.shows("Go release history", "1 Slow work")
			n = testing.AllocsPerRun(5, func() { s.view() })
		})
		return n
	}
	if few, many := allocations(50), allocations(5000); many > 1.2*few {
		t.Errorf("a frame allocates %v times at 50 turns, and %v at 5,000", few, many)
	}
}
