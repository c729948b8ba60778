package tui

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"qwenaudio/internal/api"
	"qwenaudio/tui/wire"
)

const (
	// redraw is time enough for the detail to follow a change.
	redraw = 200 * time.Millisecond

	upgradeDiff = "diff --git a/go.mod b/go.mod\nindex 1a2b3c4..5d6e7f8 100644\n--- a/go.mod\n+++ b/go.mod\n" +
		"@@ -1,3 +1,3 @@\n module app\n \n-go 1.25\n+go 1.26\n"
)

var (
	openCode = api.Agent{Name: "opencode", Label: "OpenCode", Mode: "ask", Default: true, Ready: true}
	qwenCode = api.Agent{Name: "qwen", Label: "Qwen Code", Mode: "native", Ready: true}
	codex    = api.Agent{Name: "codex", Label: "Codex", Problem: "it is not installed"}
)

func someTask(number int, status api.TaskStatus, objective string) api.Task {
	task := api.Task{
		ID: fmt.Sprintf("t%d", number), Number: number, Status: status, Objective: objective,
		Agent: "opencode", Mode: "ask", Project: "/srv/app", CreatedAt: time.Now().UnixMilli(),
	}
	if status != api.StatusQueued {
		task.StartedAt = task.CreatedAt
	}
	return task
}

// reconnect has the screen ask for the tasks and agents afresh.
func (s *session) reconnect(agents ...api.Agent) {
	s.gateway.with(func() { s.gateway.agents = agents })
	s.link.close()
	s.wait(time.Second)
	s.connect()
	s.voiceReady()
	s.link.take()
}

// aDaysWork opens the view on tasks in every state. From the top they are 7, 6, 5, 4, 3, 2 and 1.
func aDaysWork(s *session) {
	old := someTask(1, api.StatusCancelled, "Rename the config package")
	old.CreatedAt -= 1000
	cut := someTask(2, api.StatusFailed, "把日志改成结构化输出，并且更新所有相关的测试和文档")
	cut.Interrupted, cut.Error = true, "the gateway ended"
	apart := someTask(3, api.StatusCompleted, "Try the new router")
	apart.Worktree, apart.Changes = "/srv/trees/3", &api.Changes{Files: 2, Added: 40, Removed: 12}
	finished := someTask(4, api.StatusCompleted, "Explain the ticker")
	finished.Result, finished.NotificationStatus, finished.ElapsedMs = richAnswer, api.NotificationPending, 83_000
	finished.Changes, finished.Words = &api.Changes{Files: 1, Added: 1, Removed: 1}, "um, what does that ticker do"
	stuck := someTask(5, api.StatusRunning, "Review the payment code")
	stuck.Agent, stuck.Project, stuck.Stalled, stuck.ActiveAt = "qwen", "/srv/shop", true, stuck.CreatedAt-300_000
	waiting := someTask(6, api.StatusQueued, "Add a test for that")
	waiting.WaitsFor = 7
	running := someTask(7, api.StatusRunning, "Upgrade Go and run the tests")
	running.Doing, running.StartedAt = "go test ./...", running.CreatedAt-42_000
	s.gateway.with(func() {
		s.gateway.tasks = []api.Task{running, waiting, stuck, finished, apart, cut, old}
		s.gateway.details = map[string]api.TaskDetail{
			"t4": {Diff: upgradeDiff, Resume: "cd /srv/app && opencode --session ses_1"},
			"t7": {
				Plan: []api.PlanStep{{Text: "Upgrade go.mod", Status: "completed"}, {Text: "Run the tests", Status: "in_progress"}, {Text: "Sum up"}},
				Steps: []api.WorkStep{
					{Kind: "text", Output: "I will change the version first."},
					{Kind: "edit", Title: "go.mod", Status: "completed", Diff: upgradeDiff},
					{Kind: "execute", Title: "go test ./...", Status: "in_progress", Output: "first line\n" + strings.Repeat("\x1b[32mok\x1b[0m  \tapp/store\t0.2s\n", 9)},
				},
			},
		}
	})
	s.reconnect(codex, qwenCode, openCode)
	s.send(tab)
}

func noTasksYet(s *session) {
	s.reconnect(codex, qwenCode)
	s.send(tab)
}

func readingAResult(s *session) {
	aDaysWork(s)
	s.write("jjjl")
}

func readingChanges(s *session) {
	readingAResult(s)
	s.write("[")
}

func addingATask(s *session) {
	aDaysWork(s)
	s.write("nFix the flaky test")
}

func TestEachActionReachesTheGateway(t *testing.T) {
	for typed, want := range map[string]string{
		"x": "cancel t7", "jw": "worktree t6", "jjjr": "retry t4", "jjjuy": "undo t4", "jjjjmy": "apply t3", "jjjjdy": "discard t3",
	} {
		converse(t, Options{}, func(s *session) {
			aDaysWork(s)
			s.write(typed)
			s.called(want)
		})
	}
}

func TestADisabledActionSaysWhy(t *testing.T) {
	for typed, want := range map[string]string{
		"u": "Task 7 has not ended", "r": "Task 7 has not ended", "a": "asks for nothing", "w": "not waiting", "m": "no worktree",
		"c": "nothing to copy", "o": "No command resumes", "Gx": "already ended", "Gu": "changed no files", "jjjju": "only its worktree",
	} {
		converse(t, Options{}, func(s *session) {
			aDaysWork(s)
			s.write(typed)
			s.shows(want)
			s.called()
		})
	}
}

func TestARefusedUndoIsExplainedInFull(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		aDaysWork(s)
		s.write("jjju")
		s.shows("Undo the changes of task 4, and any that you made while it ran?")
		s.write("n")
		s.called()
		s.gateway.refusal = errors.New(strings.Repeat("you have since changed the same lines, ", 4) + "in go.mod")
		s.write("uy")
		s.shows("in go.mod")
	})
}

func TestTheUndoKeyBringsBackWhatItUndid(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		undone := someTask(1, api.StatusCompleted, "Rename the config package")
		undone.Changes = &api.Changes{Files: 1, Undone: true}
		s.gateway.with(func() { s.gateway.tasks = []api.Task{undone} })
		noTasksYet(s)
		s.shows("u redo")
		s.write("uy")
		s.called("redo t1")
	})
}

func TestOpeningAResultMarksItRead(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		aDaysWork(s)
		s.shows("Tasks 3 •1")
		s.write("jjj")
		s.shows("time.Ticker")
		s.called()
		s.send(enter)
		s.called("read t4")
	})
}

func TestAResultThatArrivesUnwatchedStaysUnread(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		task := someTask(1, api.StatusRunning, "Tidy up")
		s.report(task)
		s.send(tab, enter)
		task.Status, task.Result, task.NotificationStatus = api.StatusCompleted, "All **tidy**.", api.NotificationPending
		s.report(task)
		s.wait(time.Minute)
		s.shows("All tidy.")
		s.called()
		s.send(down)
		s.called("read t1")
	})
}

func TestANewTaskGoesToTheAgentAndProjectThatWereChosen(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		aDaysWork(s)
		s.write("nIs it x? ")
		s.send(tea.PasteMsg{Content: "one\r\ntwo"}, down, tab)
		s.hides("Codex")
		if at := s.view().Cursor; !strings.HasPrefix(ansi.Cut(strings.Split(s.screen(), "\n")[at.Y], at.X, 99), "this project") {
			s.Fatalf("the cursor is at %v:\n%s", at.Position, s.screen())
		}
		s.gateway.refusal = errors.New("there is no project called shoo")
		s.submit("shoo")
		s.shows("no project called shoo", "Is it x?")
		s.gateway.refusal = nil
		s.send(tea.KeyPressMsg{Code: tea.KeyBackspace})
		s.submit("p")
		s.called(`add "Is it x? one\ntwo" follows= agent=qwen project=shoo`, `add "Is it x? one\ntwo" follows= agent=qwen project=shop`)
		s.shows("Task 99 is added.", "#99")
	})
}

func TestFollowingUpAndContinuing(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		aDaysWork(s)
		s.submit("fAlso the docs")
		s.called(`add "Also the docs" follows=t7 agent= project=`)
		s.submit("Gkf")
		s.called(`add "Continue where you left off." follows=t2 agent= project=`)
	})
}

func TestTheFilterNarrowsTheListUntilEsc(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		aDaysWork(s)
		s.submit("/SHOP stalled")
		s.shows("Review the payment", "1 of 1")
		s.hides("Upgrade Go")
		s.send(esc)
		s.shows("Upgrade Go", "3 of 7")
		s.send(esc)
		s.shows("❯")
	})
}

func TestCopyingTheResultTheDiffAndTheResumeCommand(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		readingAResult(s)
		for _, step := range [][2]string{{"c", richAnswer}, {"o", "cd /srv/app && opencode --session ses_1"}, {"[c", upgradeDiff}} {
			s.write(step[0])
			if s.clipboard != step[1] {
				s.Fatalf("%s copied %q", step[0], s.clipboard)
			}
		}
	})
}

func TestTheWorkFollowsItsEndAndExpands(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		aDaysWork(s)
		s.hides("first line", "[32m")
		s.send(enter, enter)
		s.shows("first line")
		s.gateway.with(func() {
			s.gateway.fetches = 0
			s.gateway.details["t7"] = api.TaskDetail{Steps: []api.WorkStep{{Kind: "text", Output: "begun\n" + strings.Repeat("more\n", 90) + "latest"}}}
		})
		for range 100 {
			s.report(someTask(7, api.StatusRunning, "Upgrade Go"))
		}
		s.wait(2 * redraw)
		s.shows("latest")
		if s.gateway.fetches > 2 {
			s.Errorf("a burst of progress fetched the task %d times", s.gateway.fetches)
		}
		s.write("g")
		s.report(someTask(7, api.StatusRunning, "Upgrade Go"))
		s.wait(redraw)
		s.shows("begun")
	})
}

func TestNewsThatOvertakesTheListIsKept(t *testing.T) {
	launch(t, Options{}, func(s *session) {
		s.gateway.tasks, s.gateway.listing = []api.Task{someTask(1, api.StatusRunning, "Tidy up")}, make(chan struct{})
		s.connect()
		s.report(someTask(1, api.StatusFailed, "Tidy up"))
		close(s.gateway.listing)
		synctest.Wait()
		s.send(tab)
		s.shows("failed")
		s.hides("running")
	})
}

func TestWhatTheGatewayWarnsOfIsShown(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		task := someTask(1, api.StatusCompleted, "Tidy up")
		task.Note, s.gateway.warning = "the snapshot failed", "tasks.json was set aside"
		s.report(task)
		s.reconnect()
		s.send(tab)
		s.shows("the snapshot failed", "tasks.json was set aside")
	})
}

func TestNoTimerRunsWhileNoTaskDoes(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.report(someTask(1, api.StatusRunning, "Tidy up"))
		s.send(tab)
		s.wait(5 * time.Second)
		s.shows("0:05")
		s.report(someTask(1, api.StatusCompleted, "Tidy up"))
		s.wait(time.Second)
		before := s.updates
		if s.wait(time.Hour); s.updates != before {
			s.Errorf("there were %d updates at rest", s.updates-before)
		}
	})
}

func TestFullModeIsShownInTheSmallestWindow(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		aDaysWork(s)
		s.send(esc, tea.WindowSizeMsg{Width: 60, Height: 16})
		header := func() string { return strings.SplitN(s.screen(), "\n", 2)[0] }
		if !strings.HasSuffix(header(), "ask") {
			s.Errorf("no mode in %q", header())
		}
		reckless := someTask(8, api.StatusRunning, "Clean up")
		reckless.Mode = "full"
		if s.report(reckless); !strings.Contains(header(), "FULL") {
			s.Errorf("no warning in %q", header())
		}
	})
}

func TestTabMovesOnceWhereItsReleaseComesAsATab(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.send(reportsReleases, tab, tab)
		s.shows("No tasks yet")
		s.send(tea.KeyboardEnhancementsMsg{Flags: ansi.KittyDisambiguateEscapeCodes}, tab)
		s.hides("No tasks yet")
	})
}

func TestADraftSurvivesAVisitToTheTasks(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.write("half a thought")
		for range s.root.tabs() {
			s.send(tea.KeyPressMsg{Code: tea.KeyTab, Mod: tea.ModShift})
			if s.root.place == s.root.tasks {
				s.hides("half a thought")
			}
		}
		s.shows("❯ half a thought")
	})
}

func TestATasksTextCannotCommandTheTerminal(t *testing.T) {
	const evil = "\x1b]0;owned\a\x1b[2J\u009b2J\u202e"
	converse(t, Options{}, func(s *session) {
		task := someTask(1, api.StatusRunning, evil)
		task.Agent, task.Project, task.Mode, task.Doing, task.Result, task.Error, task.Words = evil, evil, evil, evil, evil, evil, evil+evil
		task.Authorization = &api.Authorization{ID: "a", WorkID: "t1", Asker: evil, Project: evil, Subject: evil, Summary: evil}
		s.gateway.details = map[string]api.TaskDetail{"t1": {
			Plan: []api.PlanStep{{Text: evil}}, Diff: evil, Resume: evil, Steps: []api.WorkStep{{Kind: evil, Title: evil, Output: evil, Diff: evil}},
		}}
		s.report(task)
		check := func() {
			if content := s.view().Content; strings.Contains(content, "\x1b]0") || strings.Contains(content, "\x1b[2J") || strings.ContainsAny(content, "\a\u009b\u202e") {
				s.Fatalf("it got through: %q", content)
			}
		}
		s.send(tab)
		for range 3 {
			s.write("]")
			check()
		}
		s.receive(requested(*task.Authorization))
		check()
		s.shows(`\x1b]0;owned\a`, `\u202e`)
	})
}

func TestANotificationSuitsTheTerminal(t *testing.T) {
	for env, want := range map[string]string{
		"TERM=xterm-256color": "\x1b]9;qwenaudio: Task 1; done\a\a",
		"TERM=xterm-kitty":    "\x1b]99;;qwenaudio: Task 1; done\x1b\\\a",
		"TERM=foot":           "\x1b]777;notify;qwenaudio;Task 1, done\x1b\\\a",
		"TERM=tmux-256color":  "\x1bPtmux;\x1b\x1b]9;qwenaudio: Task 1; done\a\x1b\\\a",
	} {
		converse(t, Options{}, func(s *session) {
			s.send(tea.EnvMsg{env})
			s.receive(api.Event{Type: api.Notification, Message: "Task 1;\a\n done"})
			if s.wait(time.Second); !strings.Contains(s.output.String(), want) {
				s.Errorf("with %s the terminal got %q", env, s.output.String())
			}
		})
	}
}

// BenchmarkScrollingTenThousandTasks times a key and its frame, of which 60 a second allow 16.7 ms.
func BenchmarkScrollingTenThousandTasks(b *testing.B) {
	gateway := &fakeGateway{}
	for i := range 10_000 {
		gateway.tasks = append(gateway.tasks, someTask(i+1, api.StatusCompleted, "Upgrade Go and run the tests"))
	}
	m, err := newRoot(b.Context(), Options{Gateway: gateway, Devices: newFakeDevices()})
	if err != nil {
		b.Fatal(err)
	}
	m.Update(tea.WindowSizeMsg{Width: 200, Height: 50})
	for _, cmd := range m.tasks.Update(wire.Up{})().(tea.BatchMsg) {
		m.Update(cmd())
	}
	m.Update(tab)
	for b.Loop() {
		m.Update(down)
		m.View()
	}
	if !strings.Contains(m.View().Content, "of 10000") {
		b.Fatal("the list was not on the screen")
	}
}
