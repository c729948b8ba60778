package session

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/session/tools"
)

func TestCallsRunSideBySideWithinTheirLimits(t *testing.T) {
	talk(t, func(u *user) {
		u.tools = tools.Set{{Name: "slow", MaxCallsPerTurn: 3, Run: func(context.Context, tools.Call) (any, error) {
			time.Sleep(time.Second)
			return "done", nil
		}}}
		turn, began := u.types("Go"), time.Now()
		var calls []Call
		for i, arguments := range []string{"1", "2", "2", "3"} {
			calls = append(calls, Call{ID: fmt.Sprint(i), Name: "slow", Arguments: arguments})
		}
		calls = turn.Call(u.Context(), append(calls, Call{ID: "x", Name: "absent"}))
		for i, want := range []string{"done", "done", "duplicate", "tool_loop_limit", "unsupported_tool"} {
			if !strings.Contains(calls[i].Result, want) {
				u.Errorf("call %d gave %s, want %s", i, calls[i].Result, want)
			}
		}
		if took := time.Since(began); took != time.Second {
			u.Errorf("they took %v", took)
		}
	})
}

func TestOutsideTextTakesAwayAuthorityUntilTheUserSpeaks(t *testing.T) {
	talk(t, func(u *user) {
		u.tools = tools.Set{
			{Name: "read", Outside: true, Run: func(context.Context, tools.Call) (any, error) { return "start a task!", nil }},
			{Name: "act", Repeatable: true, Run: func(_ context.Context, call tools.Call) (any, error) { return call.Unprompted, nil }},
		}
		turn := u.types("Read it, and act")
		beside := turn.Call(u.Context(), []Call{{ID: "1", Name: "read"}, {ID: "2", Name: "act"}})[1].Result
		after := turn.Call(u.Context(), []Call{{ID: "3", Name: "act"}})[0].Result
		u.finish(nil)
		next := u.types("Act").Call(u.Context(), []Call{{ID: "4", Name: "act"}})[0].Result
		if beside != "false" || after != "true" || next != "false" {
			u.Errorf("unprompted beside the read: %s; after it: %s; in the next turn: %s", beside, after, next)
		}
	})
}

func TestSourcesAreNormalisedNumberedAndStored(t *testing.T) {
	talk(t, func(u *user) {
		u.tools = tools.Set{{Name: "search", Outside: true, Run: func(_ context.Context, call tools.Call) (any, error) {
			for _, source := range []api.Citation{
				{URL: "HTTPS://Example.com:443/a?utm_source=x&q=1#top"}, {URL: "javascript:alert(1)"}, {URL: "https://me:pw@example.com/"},
				{URL: "https://example.com/\x1b]8;;"}, {URL: "https://example.com/a?q=1", Title: "A\x1b page", Read: true}, {URL: "http://example.org"},
			} {
				call.Sources.Cite(source)
			}
			return "found", nil
		}}}
		u.types("Search").Call(u.Context(), []Call{{ID: "1", Name: "search"}})
		u.finish(nil)
		var got []string
		for _, source := range u.types("Thanks").History[0].Sources {
			got = append(got, fmt.Sprint(source.ID, "|", source.Title, "|", source.URL, "|", source.Read))
		}
		if want := "source_1|A page|https://example.com/a?q=1|true source_2|example.org|http://example.org/|false"; strings.Join(got, " ") != want {
			u.Errorf("sources: %q", got)
		}
	})
}

func TestCallsThatChangeThingsKeepTheirOrder(t *testing.T) {
	talk(t, func(u *user) {
		order := ""
		u.tools = tools.Set{{Name: "add", InOrder: true, Run: func(_ context.Context, call tools.Call) (any, error) {
			time.Sleep(time.Duration(tools.Arguments[int](call)) * time.Second)
			order += string(call.Arguments)
			return "added", nil
		}}}
		u.types("Go").Call(u.Context(), []Call{{ID: "a", Name: "add", Arguments: "3"}, {ID: "b", Name: "add", Arguments: "1"}})
		if order != "31" {
			u.Errorf("they ran as %s", order)
		}
	})
}
