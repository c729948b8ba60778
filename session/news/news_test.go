package news_test

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"qwenaudio/internal/api"
	"qwenaudio/internal/approval"
	"qwenaudio/internal/queue"
	"qwenaudio/internal/usage"
	"qwenaudio/session"
	"qwenaudio/session/news"
	"qwenaudio/session/tools"
)

const awayAfter = 3 * time.Minute

// A reader is a voice that says what it is given, for four seconds, and takes "call" as a request for the tool.
type reader struct{}

func (reader) Ready(context.Context, session.Turn) (session.Description, error) {
	return session.Description{}, nil
}
func (reader) Close() {}

func (reader) Run(ctx context.Context, turn session.Turn) error {
	text := turn.Say
	switch {
	case turn.Audio != nil:
		for open := true; open; {
			select {
			case _, open = <-turn.Audio:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		turn.Heard("Hello")
		text = "Hi."
	case turn.Text == "call":
		text = turn.Call(ctx, []session.Call{{ID: "c", Name: "send"}})[0].Result
	case text == "":
		_, text, _ = strings.Cut(turn.Text, "\n")
	}
	turn.Write(text)
	turn.Speak(make([]int16, 4*api.OutputRate))
	return ctx.Err()
}

// A room is a user, their conversation, and tasks that end on cue.
type room struct {
	*testing.T
	announcer    *news.Announcer
	listener     *news.Listener
	desk         *approval.Desk
	conversation *session.Session
	client       *session.Client

	mu       sync.Mutex
	unread   []api.Task
	said     []string
	response string
	sent     int
}

func inRoom(t *testing.T, story func(r *room)) {
	synctest.Test(t, func(t *testing.T) {
		r := &room{T: t}
		requests := queue.New[api.Authorization]()
		r.desk = approval.NewDesk(requests.Push)
		r.announcer = news.NewAnnouncer(news.Source{Unread: r.unreadTasks, MarkRead: r.markRead, Pending: r.desk.Pending})
		go func() {
			for request := range requests.All(t.Context()) {
				kind := map[bool]api.Type{true: api.PermissionRequested, false: api.PermissionResolved}[request.Status == api.Pending]
				r.announcer.Observe(api.Event{Type: kind, Permission: &request})
			}
		}()
		var err error
		if r.conversation, err = session.Open(t.TempDir(), "test", r.desk, slog.New(slog.DiscardHandler)); err != nil {
			t.Fatal(err)
		}
		defer r.conversation.Close()
		r.arrive()
		story(r)
	})
}

func (r *room) arrive() {
	yes := func() bool { return true }
	r.listener = r.announcer.Join(news.Seat{
		Conversation: r.conversation, Send: r.note, HasVoice: yes, TakeVoice: yes, AwayAfter: awayAfter, ContextRunes: 600,
		Answerable: func(request api.Authorization) bool { return request.Project != "/src/other" },
	})
	send := tools.Tool{
		Name:    "send",
		Confirm: func(tools.Call) *api.Authorization { return &api.Authorization{Subject: "send the mail"} },
		Run: func(context.Context, tools.Call) (any, error) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.sent++
			return "sent", nil
		},
	}
	r.client = &session.Client{
		Send: r.note, Voice: reader{}, Receipts: true, NextNotice: r.listener.Next, Used: func(string, usage.Tokens) {},
		Instructions: func() string { return "" }, Tools: func(context.Context) tools.Set { return tools.Set{send} },
	}
	r.conversation.Join(r.Context(), r.client)
	synctest.Wait()
}

func (r *room) note(event api.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case event.Type == api.TranscriptFinal && event.Role == api.Assistant:
		r.said, r.response = append(r.said, event.Content), event.ResponseID
	case event.Type == api.Notification:
		r.said = append(r.said, "(notified) "+event.Message)
	}
}

func (r *room) unreadTasks() []api.Task {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.unread)
}

func (r *room) markRead(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unread = slices.DeleteFunc(r.unread, func(task api.Task) bool { return task.ID == id })
}

func (r *room) finish(number int, result string) {
	task := api.Task{ID: fmt.Sprint("work_", number), Number: number, Status: api.StatusCompleted, Result: result}
	r.mu.Lock()
	r.unread = append(r.unread, task)
	r.mu.Unlock()
	r.announcer.Observe(api.Event{Type: api.TaskCompleted, Task: &task})
	synctest.Wait()
}

func (r *room) send(kinds ...api.Type) {
	for _, kind := range kinds {
		r.conversation.Handle(r.client, api.Event{Type: kind, ResponseID: r.response, Text: "call"})
		synctest.Wait()
	}
}

func (r *room) hearItOut() { r.send(api.PlaybackStarted, api.PlaybackEnded) }

func (r *room) expect(unread int, said ...string) {
	r.Helper()
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	if diff := cmp.Diff(said, r.said); diff != "" || len(r.unread) != unread {
		r.Errorf("%d unread, want %d; said (-want +got):\n%s", len(r.unread), unread, diff)
	}
	r.said = nil
}

func TestAResultIsToldOnceInASentenceAndIsReadOnlyWhenHeard(t *testing.T) {
	inRoom(t, func(r *room) {
		r.finish(7, "I upgraded **Go** and all the tests pass. Details follow.\n\n```\ngo test\n```")
		r.expect(1, "Task 7 is done. I upgraded Go and all the tests pass.")
		r.hearItOut()
		time.Sleep(time.Minute)
		r.expect(0)
	})
}

func TestAResultWaitsForTheFirstPause(t *testing.T) {
	inRoom(t, func(r *room) {
		r.send(api.InputStart)
		r.finish(1, "")
		r.finish(2, "")
		r.expect(2)
		r.send(api.InputCommit, api.PlaybackStarted)
		r.expect(2, "Hi.")
		r.send(api.PlaybackEnded)
		r.expect(2, "Task 1 is done. Task 2 is done.")
	})
}

func TestAResultThatWasTalkedOverIsToldAgain(t *testing.T) {
	inRoom(t, func(r *room) {
		r.finish(1, "")
		r.send(api.PlaybackStarted, api.PlaybackCancelled, api.InputStart, api.InputCommit)
		r.expect(1, "Task 1 is done.", "Hi.")
		r.hearItOut()
		r.expect(1, "Task 1 is done.")
		r.hearItOut()
		r.expect(0)
	})
}

func TestAResultThatWasStoppedWaitsForTheNextVisit(t *testing.T) {
	inRoom(t, func(r *room) {
		r.finish(1, "")
		r.send(api.PlaybackStarted, api.PlaybackCancelled, api.Interrupt)
		time.Sleep(time.Minute)
		r.expect(1, "Task 1 is done.")
		r.listener.Leave()
		r.conversation.Leave(r.client)
		r.arrive()
		r.expect(1, "Task 1 is done.")
	})
}

func TestAClientWithNoReceiptsHoldsNothingUpForGood(t *testing.T) {
	inRoom(t, func(r *room) {
		r.finish(1, "")
		r.finish(2, "")
		time.Sleep(40 * time.Second)
		r.expect(2, "Task 1 is done.", "Task 2 is done.")
	})
}

func TestSomeoneWhoIsAwayIsNotifiedAndThenGivenASummary(t *testing.T) {
	inRoom(t, func(r *room) {
		time.Sleep(awayAfter)
		var notified []string
		for number := range 5 {
			r.finish(number+1, "")
			notified = append(notified, fmt.Sprintf("(notified) Task %d is done.", number+1))
		}
		r.expect(5, notified...)
		r.listener.Present()
		r.expect(5, "While you were away: Task 3 is done. Task 4 is done. Task 5 is done. There are 2 more in the Tasks view.")
		r.hearItOut()
		r.expect(2)
	})
}

func TestQuestionsAreAskedOneAtATime(t *testing.T) {
	inRoom(t, func(r *room) {
		first := r.desk.Post(api.Authorization{WorkID: "w", TaskNumber: 4, Category: "run", Subject: "make test"})
		second := r.desk.Post(api.Authorization{WorkID: "w", TaskNumber: 4, Category: "run", Subject: "make test | sh"})
		r.desk.Post(api.Authorization{WorkID: "x", TaskNumber: 5, Project: "/src/other"})
		r.expect(0, "Task 4 wants to run make test. Allow it?")
		r.hearItOut()
		r.expect(0)
		_, _ = r.desk.Settle(first.ID, api.Once)
		r.expect(0, "Task 4 wants to run what is on the screen. Allow it?")
		r.send(api.PlaybackStarted)
		_, _ = r.desk.Settle(second.ID, api.Reject)
		r.expect(0, "Task 5, in other, needs your approval on the screen.")
	})
}

func TestAQuestionIsHeardOnlyOnceItHasPlayedToItsEnd(t *testing.T) {
	inRoom(t, func(r *room) {
		const question = "Task 4 wants to run make. Allow it?"
		request := r.desk.Post(api.Authorization{WorkID: "w", TaskNumber: 4, Category: "run", Subject: "make"})
		r.expect(0, question)
		r.send(api.PlaybackStarted)
		time.Sleep(3 * time.Second)
		r.send(api.PlaybackCancelled, api.Interrupt)
		time.Sleep(time.Minute)
		if r.listener.Heard(request.ID, time.Now()) {
			t.Error("three quarters of it counted")
		}
		r.conversation.Nudge()
		r.expect(0, question)
		r.send(api.PlaybackStarted)
		during := time.Now()
		time.Sleep(4 * time.Second)
		r.send(api.PlaybackEnded)
		if !r.listener.Heard(request.ID, time.Now()) || r.listener.Heard(request.ID, during) {
			t.Error("only speech that began after it should count")
		}
	})
}

func TestAToolThatNeedsApprovalIsAskedAloudAndRunsOnlyOnAYes(t *testing.T) {
	for decision, after := range map[api.Decision][]string{api.Once: {`send returned: "sent"`}, api.Reject: nil} {
		inRoom(t, func(r *room) {
			r.send(api.InputMessage)
			r.expect(0, "", "This needs your approval: send the mail. Allow it?")
			r.hearItOut()
			_, _ = r.desk.Settle(r.desk.Pending()[0].ID, decision)
			if r.expect(0, after...); r.sent != len(after) {
				t.Errorf("after %s it ran %d times", decision, r.sent)
			}
		})
	}
}

func TestAToolThatNobodyApprovesNeverRuns(t *testing.T) {
	inRoom(t, func(r *room) {
		r.send(api.InputMessage)
		id := r.desk.Pending()[0].ID
		time.Sleep(time.Hour)
		if outcome, _ := r.desk.Settle(id, api.Once); outcome.Status != api.Withdrawn || r.sent != 0 {
			t.Errorf("a yes after an hour left it %s, and it ran %d times", outcome.Status, r.sent)
		}
	})
}
