package session

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"qwenaudio/internal/api"
	"qwenaudio/session/tools"
)

func (u *user) chat(turns int) {
	for i := range turns {
		u.types(fmt.Sprint("Question ", i)).Write("Answer.")
		u.finish(nil)
	}
}

func (u *user) summarises(summary string) {
	(<-u.voice.turns).Write(summary)
	u.finish(nil)
}

// known is the user's side of what the next turn's model is given.
func (u *user) known(want ...string) {
	u.Helper()
	var got []string
	for _, exchange := range u.types("Next").History {
		got = append(got, exchange.User[strings.LastIndex(exchange.User, "\n")+1:])
	}
	if diff := cmp.Diff(want, got); diff != "" {
		u.Errorf("history (-want +got):\n%s", diff)
	}
}

// A student is a voice that prepares, and notes how much history it was last given.
type student struct {
	puppet
	exchanges *atomic.Int64
}

func (s student) Prepare(_ context.Context, next Turn) { s.exchanges.Store(int64(len(next.History))) }

func TestAVoiceReadsAChangedHistoryBeforeTheUserSpeaksAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u, read := join(t, t.TempDir()), new(atomic.Int64)
		u.client.Voice, u.client.described.HistoryTurns = student{u.voice, read}, 8
		if u.chat(6); read.Load() != 6 {
			t.Errorf("after six turns it read %d", read.Load())
		}
		if u.summarises("They asked a lot."); read.Load() != 1+keptExchanges {
			t.Errorf("after the summary it read %d", read.Load())
		}
	})
}

func TestAConversationIsCompactedBeforeItsContextFills(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		u, noted := join(t, dir), ""
		u.client.described.HistoryTurns, u.client.Summarised = 8, func(summary string) { noted = summary }
		u.chat(6)
		u.summarises("They asked a lot.")
		if noted != "They asked a lot." {
			t.Errorf("the note got %q", noted)
		}
		u.session.Close()
		join(t, dir).known("They asked a lot.", "Question 4", "Question 5")
	})
}

func TestATurnNeverWaitsForASummary(t *testing.T) {
	talk(t, func(u *user) {
		u.client.described.HistoryTurns = 8
		u.chat(6)
		<-u.voice.turns
		u.known("Question 0", "Question 1", "Question 2", "Question 3", "Question 4", "Question 5")
	})
}

func TestCompactFoldsAllAndClearForgetsAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		u := join(t, dir)
		u.send(api.Event{Type: api.ConversationCompact})
		u.expect("error there is nothing new to compact")
		u.chat(2)
		u.events()
		u.send(api.Event{Type: api.ConversationCompact})
		u.summarises("Two questions.")
		u.expect("conversation.context compacted")
		u.known("Two questions.")
		u.send(api.Event{Type: api.ConversationClear})
		u.session.Close()
		stored, err := ReadStored(dir, "test/1")
		if err != nil || len(stored.Exchanges) != 3 || !stored.Exchanges[2].Cleared {
			t.Errorf("stored: %+v, %v", stored, err)
		}
		join(t, dir).known()
	})
}

func TestAnEndedConversationIsSummarisedAfterItsClientHasLeft(t *testing.T) {
	talk(t, func(u *user) {
		noted := ""
		u.client.Summarised = func(summary string) { noted = summary }
		u.chat(1)
		u.send(api.Event{Type: api.ConversationEnd})
		free := u.session.Leave(u.client)
		u.summarises("One question.")
		if <-free; noted != "One question." {
			u.Errorf("the note got %q", noted)
		}
	})
}

func TestAFewLongExchangesAreCompactedToo(t *testing.T) {
	talk(t, func(u *user) {
		u.client.described.HistoryTokens = 1000
		for i := range 3 {
			u.types(fmt.Sprint("Question ", i)).Write(strings.Repeat("word ", 240))
			u.finish(nil)
		}
		u.summarises("A long answer.")
		u.known("A long answer.", "Question 1", "Question 2")
	})
}

func TestClearWithdrawsACallThatWaitsForApproval(t *testing.T) {
	talk(t, func(u *user) {
		u.tools = tools.Set{{Name: "write", Confirm: func(tools.Call) *api.Authorization { return &api.Authorization{} }}}
		go u.types("Write it").Call(u.Context(), []Call{{ID: "1", Name: "write"}})
		synctest.Wait()
		asked := len(u.session.desk.Pending())
		u.send(api.Event{Type: api.ConversationClear})
		synctest.Wait()
		if left := len(u.session.desk.Pending()); asked != 1 || left != 0 {
			u.Errorf("%d requests before the clear, and %d after", asked, left)
		}
		u.known()
	})
}
