package consent

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/approval"
	"qwenaudio/session/tools"
)

func TestTheModelCannotApproveOnItsOwn(t *testing.T) {
	asked := time.Now()
	request := api.Authorization{ID: "auth_1", CreatedAt: asked.UnixMilli(), Choices: []api.Decision{api.Once, api.Always, api.Reject}}
	const once, always = `{"authorization_id":"auth_1","decision":"once"}`, `{"authorization_id":"auth_1","decision":"always"}`
	for name, test := range map[string]struct {
		words, arguments string
		began            time.Time
		unprompted       bool
		want             api.Decision
	}{
		"a yes":                      {"Yes.", once, asked, false, api.Once},
		"a yes taken for always":     {"Yes.", always, asked, false, api.Once},
		"always":                     {"Always allow it.", always, asked, false, api.Always},
		"a choice that is not there": {"Allow everything.", `{"decision":"task"}`, asked, false, api.Once},
		"other words":                {"What time is it?", once, asked, false, ""},
		"a yes from before":          {"Yes.", once, asked.Add(-time.Second), false, ""},
		"the program's own turn":     {"", once, time.Time{}, true, ""},
		"after outside text":         {"Yes.", once, asked, true, ""},
		"another request":            {"Yes.", `{"authorization_id":"auth_2","decision":"once"}`, asked, false, ""},
		"no decision":                {"Yes.", `{"authorization_id":"auth_1"}`, asked, false, ""},
	} {
		var decisions []api.Decision
		clerk := &Clerk{
			Answerable: func() []api.Authorization { return []api.Authorization{request} },
			Settle: func(_ context.Context, _ *tools.Turn, _ string, decision api.Decision) (string, error) {
				decisions = append(decisions, decision)
				return "", nil
			},
		}
		call := tools.NewCall(test.arguments)
		call.TurnID, call.Began, call.Unprompted, call.Words = "turn", test.began, test.unprompted, func(context.Context) string { return test.words }
		result := clerk.Tool().Do(t.Context(), call)
		if again := clerk.Tool().Do(t.Context(), call); again.Problem == "" {
			t.Errorf("%s: one answer served twice", name)
		}
		if test.want == "" && len(decisions) > 0 || test.want != "" && (len(decisions) != 1 || decisions[0] != test.want) {
			t.Errorf("%s: decided %v, want %q", name, decisions, test.want)
		}
		if strings.Contains(result.JSON, "submitted") != (test.want != "") {
			t.Errorf("%s: the model was told %s", name, result.JSON)
		}
	}
}

func TestAYesDoesNotPassToTheRequestBehindTheOneThatWasAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		desk := approval.NewDesk(func(api.Authorization) {})
		first := desk.Post(api.Authorization{Subject: "make"})
		desk.Post(api.Authorization{Subject: "rm -r data"})
		clerk := &Clerk{Answerable: desk.Pending, Settle: func(_ context.Context, _ *tools.Turn, id string, decision api.Decision) (string, error) {
			_, err := desk.Settle(id, decision)
			return "", err
		}}
		beginYes := func(turn string) tools.Call {
			time.Sleep(time.Second)
			call := tools.NewCall(`{"decision":"once"}`)
			call.TurnID, call.Began, call.Words = turn, time.Now(), func(context.Context) string { return "Yes." }
			time.Sleep(time.Second)
			return call
		}
		yes := beginYes("one")
		_, _ = desk.Settle(first.ID, api.Once) // by key, while the user is still speaking
		if clerk.Tool().Do(t.Context(), yes); len(desk.Pending()) != 1 {
			t.Fatal("it allowed a request that nobody had seen")
		}
		if clerk.Tool().Do(t.Context(), beginYes("two")); len(desk.Pending()) != 0 {
			t.Error("a later yes did not count")
		}
	})
}

func TestHandsFreeOnlyANoCountsBeforeTheQuestionIsOver(t *testing.T) {
	for words, decision := range map[string]api.Decision{"Yes.": api.Once, "No.": api.Reject} {
		for _, over := range []bool{false, true} {
			clerk := &Clerk{
				Answerable: func() []api.Authorization { return []api.Authorization{{ID: "auth_1"}} },
				Heard:      func(string, time.Time) bool { return over },
				Settle:     func(context.Context, *tools.Turn, string, api.Decision) (string, error) { return "", nil },
			}
			call := tools.NewCall(`{"decision":"` + string(decision) + `"}`)
			call.TurnID, call.HandsFree, call.Words = "turn", true, func(context.Context) string { return words }
			if counted := clerk.Tool().Do(t.Context(), call).Problem == ""; counted != (over || decision == api.Reject) {
				t.Errorf("%s with the question over %v: counted %v", words, over, counted)
			}
		}
	}
}
