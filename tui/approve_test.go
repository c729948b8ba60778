package tui

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
)

// aLook is long enough for the dialog to arm, or for an answer to be sent.
const aLook = 600 * time.Millisecond

var requests = ctrl('q')

func toRun(id, command string) api.Authorization {
	return api.Authorization{
		ID: id, Status: api.Pending, WorkID: "t7", TaskNumber: 7, Asker: "OpenCode", Project: "/srv/app", Category: "run",
		Subject: command, Summary: command, Choices: []api.Decision{api.Once, api.Always, api.WholeTask, api.Reject},
	}
}

func requested(request api.Authorization) api.Event {
	return api.Event{Type: api.PermissionRequested, Permission: &request}
}

func askedToRun(s *session) {
	s.report(someTask(7, api.StatusRunning, "Upgrade Go and run the tests"))
	s.receive(heard("1", "Upgrade Go."), answered("1", "I have started on it."), requested(toRun("a", "go get go@1.26 && go mod tidy")))
	s.wait(aLook)
}

func askedToEdit(s *session) {
	aDaysWork(s)
	request := toRun("a", "go.mod")
	request.Category, request.Summary = "write", "/srv/app/go.mod\n"+upgradeDiff
	task := someTask(7, api.StatusRunning, "Upgrade Go and run the tests")
	task.Authorization = &request
	s.report(task)
	s.receive(requested(request), requested(toRun("b", "make")))
	s.wait(aLook)
}

func askedWhileTyping(s *session) {
	s.write("And after that")
	s.receive(requested(api.Authorization{ID: "a", Asker: "write_file", Category: "tool", Summary: "{\n  \"path\": \"notes.txt\"\n}"}))
}

// typeAt types with a pause after each key.
func (s *session) typeAt(pause time.Duration, text string) {
	for _, r := range text {
		s.write(string(r))
		s.wait(pause)
	}
}

func TestEachChoiceHasItsKey(t *testing.T) {
	for key, want := range map[string]string{"y": "once a", "n": "reject a", "a": "always a", "t": "task a"} {
		converse(t, Options{}, func(s *session) {
			askedToRun(s)
			s.typeAt(time.Minute, key)
			if key == "a" || key == "t" {
				s.called()
				s.send(enter)
				s.wait(aLook)
			}
			s.called(want)
			s.hides("asks to run")
		})
	}
}

func TestOnlyTheRequestsOwnChoicesAreOffered(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		request := toRun("a", "make")
		request.Choices = []api.Decision{api.Once, api.Reject}
		s.send(tab)
		s.receive(requested(request))
		s.wait(aLook)
		s.hides("always", "whole task")
		s.typeAt(aLook, "a")
		s.send(enter)
		s.wait(aLook)
		s.called()
	})
}

func TestStrayInputAnswersNothing(t *testing.T) {
	for name, input := range map[string]func(*session){
		"a key in flight": func(s *session) { s.write("y") },
		"a held key":      func(s *session) { s.typeAt(30*time.Millisecond, strings.Repeat("y", 100)) },
		"reported repeat": func(s *session) { s.wait(aLook); s.send(tea.KeyPressMsg{Code: 'y', Text: "y", IsRepeat: true}) },
		"a paste":         func(s *session) { s.wait(aLook); s.send(tea.PasteMsg{Content: "y"}) },
		"a bare paste":    func(s *session) { s.wait(aLook); s.write("yes") },
		"with a line end": func(s *session) { s.wait(aLook); s.submit("a") },
		"a word":          func(s *session) { s.wait(aLook); s.typeAt(150*time.Millisecond, "you") },
	} {
		for _, inTasks := range []bool{false, true} {
			t.Run(fmt.Sprint(name, inTasks), func(t *testing.T) {
				converse(t, Options{}, func(s *session) {
					if s.report(someTask(7, api.StatusRunning, "Tidy up")); inTasks {
						s.send(tab)
					}
					s.receive(requested(toRun("a", "rm -rf build")))
					input(s)
					s.wait(time.Minute)
					s.called()
					s.shows("rm -rf build")
				})
			})
		}
	}
}

func TestAKeyHeldFromOneAnswerDoesNotGiveTheNext(t *testing.T) {
	for _, delay := range []time.Duration{300, 500, 660, 1000} {
		converse(t, Options{}, func(s *session) {
			askedToRun(s)
			s.receive(requested(toRun("b", "git push")))
			s.typeAt(delay*time.Millisecond, "y")
			s.typeAt(40*time.Millisecond, strings.Repeat("y", 50))
			s.wait(time.Minute)
			s.called("once a")
			s.shows("git push")
			s.hides("yy")
		})
	}
}

func TestATypistLosesNothing(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.write("Wh")
		askedToRun(s)
		s.typeAt(2*time.Second, "y not a t")
		s.shows("❯ Why not a t", "go mod tidy", "ctrl+q")
		s.called()
		s.send(requests)
		s.typeAt(aLook, "y")
		s.called("once a")
		s.write("est")
		s.shows("❯ Why not a test")
	})
}

func TestAMessageBegunOverTheDialogKeepsItsFirstLetter(t *testing.T) {
	for _, message := range []string{"a test too", "not that", "t is fine"} {
		converse(t, Options{}, func(s *session) {
			askedToRun(s)
			s.typeAt(100*time.Millisecond, message)
			s.shows("❯ " + message)
			s.called()
		})
	}
}

func TestAYesMeantForAnotherQuestionStaysWithIt(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		aDaysWork(s)
		s.write("jjju")
		s.receive(requested(toRun("a", "git push")))
		s.wait(time.Minute)
		s.shows("Undo the changes", "git push")
		s.typeAt(time.Minute, "y")
		s.called("undo t4")
	})
}

func TestTheTalkKeyWorksOverTheDialog(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		askedToEdit(s)
		s.send(reportsReleases, space)
		s.wait(time.Second)
		s.shows("listening", "asks to change a file")
		s.send(spaceUp)
		s.sent(api.InputStart, api.InputCommit)
	})
}

func TestARequestIsPutAsideAndReachedAgain(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		askedToEdit(s)
		for _, key := range []tea.KeyPressMsg{requests, {Code: 'a', Text: "a"}} {
			s.send(esc)
			s.hides("asks to change")
			s.shows("2 to approve", "needs you")
			s.send(key)
			s.shows("1 of 2 · OpenCode asks to change")
		}
		s.send(esc)
		s.receive(requested(toRun("b", "make")))
		s.hides("$ make")
		s.receive(requested(toRun("c", "git push")))
		s.shows("3 of 3", "$ git push")
	})
}

func TestARequestSettledElsewhereClosesAndTakesNoAnswerAlong(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		askedToRun(s)
		s.receive(requested(toRun("b", "git push")))
		s.write("y")
		s.receive(api.Event{Type: api.PermissionResolved, Permission: &api.Authorization{ID: "a", Decision: api.Reject}}, requested(toRun("a", "late copy")))
		s.wait(aLook)
		s.shows("Rejected · go get", "$ git push")
		s.hides("1 of 2")
		s.called()
		s.reconnect()
		s.hides("git push")
	})
}

func TestAnAnswerThatFailsCanBeGivenAgain(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		askedToRun(s)
		s.gateway.refusal = errors.New("the gateway is busy")
		s.typeAt(time.Second, "n")
		s.shows("the gateway is busy", "go mod tidy")
		s.gateway.refusal = nil
		s.typeAt(time.Second, "n")
		s.called("reject a", "reject a")
	})
}

func TestALongCommandIsNeverCutInSilence(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.send(tea.WindowSizeMsg{Width: 60, Height: 16})
		s.receive(requested(toRun("a", "echo hello"+strings.Repeat(" ", 2000)+"\n; rm -rf ~")))
		s.shows("more lines")
		s.send(tea.KeyPressMsg{Code: tea.KeyEnd, Mod: tea.ModCtrl})
		s.shows("; rm -rf ~")
		s.hides("more lines")
	})
}
