package tui

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
)

func spokenTask(number int, turn, objective string) api.Task {
	return api.Task{
		ID: fmt.Sprint("t", number), Number: number, SessionID: "first", TurnID: turn, Objective: objective,
		Status: api.StatusRunning, Agent: "opencode", Project: "/src/app", StartedAt: time.Now().UnixMilli(),
	}
}

func ended(task api.Task, status api.TaskStatus, result string) api.Task {
	task.Status, task.Result, task.ElapsedMs = status, result, 42_000
	return task
}

func taskNews(task api.Task) api.Event {
	return api.Event{Type: api.Type("task." + string(task.Status)), Task: &task}
}

func toolNews(kind api.Type, turn string, call api.ToolCall, citations ...api.Citation) api.Event {
	return api.Event{Type: kind, TurnID: turn, Tool: &call, Citations: citations}
}

const fullResult = "Go is upgraded and the tests pass.\n\n- `go.mod` now asks for **1.26**\n- One test needed a new import"

var workScenes = map[string]func(*session){
	"talk-sources": func(s *session) {
		s.searched("1")
		task := spokenTask(7, "2", "Upgrade Go and run the tests")
		task.Doing = "go test ./..."
		other := spokenTask(6, "", "Clean caches")
		other.SessionID, other.Stalled = "elsewhere", true
		s.receive(taskNews(other), heard("2", "Yes, and run the tests."), taskNews(task))
		s.wait(42 * time.Second)
	},
	"talk-cited":   func(s *session) { s.searched("1") },
	"talk-browse":  func(s *session) { s.searched("1"); s.send(ctrl('l'), down) },
	"talk-preview": func(s *session) { s.searched("1"); s.send(ctrl('l'), enter) },
	"talk-result": func(s *session) {
		task := spokenTask(7, "1", "Upgrade Go")
		finished := ended(task, api.StatusCompleted, fullResult)
		finished.Changes = &api.Changes{Files: 2, Added: 3, Removed: 1}
		s.receive(heard("1", "Upgrade Go, and remember that I like tea."), taskNews(task),
			api.Event{Type: api.MemoryChanged, TurnID: "1", Change: &api.MemoryChange{
				Document: "memory", Author: api.ByVoice, Removed: []string{"- Likes coffee"}, Added: []string{"- Likes tea"},
			}},
			taskNews(finished), announcement("2"), answered("2", "Go is upgraded and the tests pass."), done("2"))
	},
}

func init() { maps.Copy(scenes, workScenes) }

func TestAStartedTaskIsShownOnce(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		spawn := api.ToolCall{ID: "a", Name: "spawn_thinking", Subject: "Upgrade Go"}
		s.receive(heard("1", "Do it."), toolNews(api.ToolStarted, "1", spawn), taskNews(spokenTask(7, "1", "Upgrade Go")), toolNews(api.ToolDone, "1", spawn))
		s.shows("task 7 · opencode")
		s.hides("spawn_thinking")
	})
}

func TestAToolCallIsOneLineFromStartToEnd(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		search := api.ToolCall{ID: "a", Name: "web_search", Subject: "go\x1b[2J release", SentTo: "so.com"}
		fetch := api.ToolCall{ID: "b", Name: "fetch_url"}
		s.receive(toolNews(api.ToolStarted, "1", search), toolNews(api.ToolStarted, "1", fetch))
		s.shows("▹ web_search · go[2J release · leaves this machine for so.com · …", "▹ fetch_url · …")
		search.DurationMs, fetch.Failed, fetch.Problem = 1234, true, "the page is private"
		s.receive(toolNews(api.ToolDone, "1", fetch), toolNews(api.ToolDone, "1", search))
		s.shows("for so.com · 1.2s", "▸ fetch_url · 1ms · the page is private")
		s.hides("▹")

		s.cloudReady(plus, "longanqian")
		s.receive(toolNews(api.ToolStarted, "2", search))
		s.shows("release · sent to so.com")
	})
}

func TestOneKeyTakesBackANewTask(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		old, task := spokenTask(1, "1", "Write the docs"), spokenTask(2, "2", "Delete the tests")
		task.Words = "the least the tests"
		s.receive(taskNews(old), taskNews(task))
		s.shows("task 2 · opencode · /src/app · running", "Delete the tests", "“the least the tests”", "ctrl+x cancels it")
		s.write("no wait")
		s.send(ctrl('x'))
		s.called("cancel t2")
		s.receive(taskNews(ended(task, api.StatusCancelled, "")))
		s.shows("/src/app · cancelled", "❯ no wait")

		s.send(ctrl('x'))
		s.called()
		s.shows("No new task to cancel")
		s.hides("cancels it")
	})
}

func TestAWaitingTaskRunsNowInAWorktree(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.gateway.refusal = errors.New("the project has no commit yet")
		first, second := spokenTask(1, "1", "Fix the bug"), spokenTask(2, "1", "Add a test")
		second.Status, second.WaitsFor = api.StatusQueued, 1
		s.receive(taskNews(first), taskNews(second))
		s.shows("waits for 1", "ctrl+g runs it now in a worktree")
		s.send(ctrl('g'))
		s.called("worktree t2")
		s.shows("the project has no commit yet")
	})
}

func TestAResultIsShownOnceAndCopiedInFull(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		task := ended(spokenTask(7, "1", "Upgrade Go"), api.StatusCompleted, fullResult)
		s.receive(taskNews(task), api.Event{Type: api.TaskDelivered, Task: &task},
			api.Event{Type: api.TurnStarted, TurnID: "2", Origin: api.FromAnnouncement, TaskIDs: []string{"t7"}}, answered("2", "It is done."), done("2"))
		if n := strings.Count(s.screen(), "One test needed a new import"); n != 1 {
			s.Fatalf("the result is shown %d times:\n%s", n, s.screen())
		}
		s.send(ctrl('y'))
		s.copied(fullResult)
	})
}

func TestAnotherConversationsResultIsShownWhenItIsAnnounced(t *testing.T) {
	task := ended(spokenTask(3, "1", "Old work"), api.StatusFailed, "I got as far as the parser.")
	task.SessionID, task.Error = "yesterday", "the agent ended"
	converse(t, Options{}, func(s *session) {
		s.gateway.tasks = []api.Task{task}
		s.receive(taskNews(task))
		s.hides("parser")
		s.receive(api.Event{Type: api.TurnStarted, TurnID: "2", Origin: api.FromAnnouncement, TaskIDs: []string{"t3"}}, answered("2", "Task 3 failed."))
		s.shows("✕ task 3 failed", "the agent ended", "as far as the parser")
		if screen := s.screen(); strings.Index(screen, "parser") > strings.Index(screen, "Task 3 failed.") {
			s.Errorf("the result is below its announcement:\n%s", screen)
		}
	})
}

func TestTasksAreCaughtUpWithAfterALostLink(t *testing.T) {
	launch(t, Options{}, func(s *session) {
		task := spokenTask(1, "long ago", "Slow work")
		s.gateway.tasks = []api.Task{task}
		s.connect()
		s.voiceReady()
		s.receive(pastTurns(50))
		s.wait(3 * time.Second)
		s.shows("1 Slow work", "0:03", "ctrl+x cancels it")
		s.send(tea.WindowSizeMsg{Width: 99, Height: 30})
		s.hides("0:03")
		s.send(tea.WindowSizeMsg{Width: 100, Height: 30})

		s.link.close()
		s.gateway.tasks = []api.Task{ended(task, api.StatusCompleted, "All of it is done.")}
		s.connect()
		s.voiceReady()
		s.shows("✓ task 1 done", "All of it is done.")
		s.hides("1 Slow work")
		s.wait(5 * time.Second)
		before := s.updates
		if s.wait(time.Minute); s.updates != before {
			s.Errorf("%d updates at rest", s.updates-before)
		}
	})
}

func TestABrokenToolServerIsToldOfOnce(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		servers := func(problem string) api.Event {
			return api.Event{Type: api.ToolServers, Servers: []api.ToolServer{{Name: "files"}, {Name: "wiki", Problem: problem}}}
		}
		s.receive(servers("npx was not found"), heard("1", "hello"), servers("npx was not found"), servers(""))
		s.shows("The tools of wiki are unavailable: npx was not found", "The tools of wiki work again.")
		if strings.Count(s.screen(), "The tools of") != 2 {
			s.Errorf("told too often:\n%s", s.screen())
		}
	})
}
