package approval

import (
	"context"
	"errors"
	"slices"
	"testing"

	"qwenaudio/internal/api"
)

func TestOnlyAWholeYesOrNoIsAVerdict(t *testing.T) {
	for want, utterances := range map[api.Decision][]string{
		api.Once:      {"Yes.", "yeah, go ahead", "OK", "allow it please", "no problem", "好的", "可以"},
		api.Always:    {"yes, always", "Always allow it.", "以后都允许"},
		api.WholeTask: {"allow everything for this task", "全部允许"},
		api.Reject:    {"No.", "no thanks", "don't do it", "不要", "不行"},
		"":            {"", "thanks", "yes?", "yes but wait", "yes, no", "yesterday", "I said yes to the dentist", "no idea", "everything", "all right then, what time is it", "可以吗", "好像下雨了"},
	} {
		for _, words := range utterances {
			if got := Verdict(words); got != want {
				t.Errorf("%q is %q, not %q", words, got, want)
			}
		}
	}
}

func TestWordsMustBearOutTheDecision(t *testing.T) {
	for _, test := range []struct {
		words          string
		proposed, want api.Decision
	}{
		{"Yes.", api.Once, api.Once},
		{"Yes.", api.Always, api.Once},
		{"yeah, go ahead and thanks", api.WholeTask, api.Once},
		{"OK, please.", api.Once, api.Once},
		{"No problem!", api.Once, api.Once},
		{"Always allow that.", api.Always, api.Always},
		{"Always.", api.Always, api.Always},
		{"Always allow that.", api.Once, api.Once},
		{"Allow everything for this task", api.WholeTask, api.WholeTask},
		{"好的", api.Always, api.Once},
		{"可以，以后都允许", api.Always, api.Always},
		{"这个任务全部允许", api.WholeTask, api.WholeTask},
		{"No.", api.Reject, api.Reject},
		{"Don’t do it", api.Reject, api.Reject},
		{"不行", api.Reject, api.Reject},

		{"", api.Once, ""},
		{"No.", api.Once, ""},
		{"Don't allow it", api.Once, ""},
		{"Yes, but only the first one", api.Once, ""},
		{"Should I allow it", api.Once, ""},
		{"Is it safe to approve?", api.Once, ""},
		{"Okay, now the weather", api.Once, ""},
		{"Yesterday I had eyes on it", api.Once, ""},
		{"I always have tea", api.Always, ""},
		{"不可以", api.Once, ""},
		{"可以吗", api.Once, ""},
		{"你好", api.Once, ""},
		{"Yes.", api.Reject, ""},
		{"No problem!", api.Reject, ""},
	} {
		if got := Agree(test.words, test.proposed); got != test.want {
			t.Errorf("%q for %s gives %q, want %q", test.words, test.proposed, got, test.want)
		}
	}
}

func TestARequestIsSettledOnce(t *testing.T) {
	var seen []string
	desk := NewDesk(func(request api.Authorization) { seen = append(seen, request.Status) })
	request := desk.Post(api.Authorization{Summary: "rm -r build"})
	if _, err := desk.Settle(request.ID, api.Always); err == nil || len(desk.Pending()) != 1 {
		t.Errorf("a decision that was not on offer was taken: %v", err)
	}
	for _, decision := range []api.Decision{api.Reject, api.Once} {
		if outcome, err := desk.Settle(request.ID, decision); err != nil || outcome.Status != api.Denied {
			t.Errorf("%s gave %s, %v", decision, outcome.Status, err)
		}
	}
	if got := request.Wait(t.Context()); got != api.Reject || !slices.Equal(seen, []string{api.Pending, api.Denied}) {
		t.Errorf("the asker got %q, and clients saw %v", got, seen)
	}
	if _, err := desk.Settle("auth_0", api.Once); !errors.Is(err, ErrUnknown) {
		t.Errorf("an unknown request gave %v", err)
	}
}

func TestALateYesApprovesNothing(t *testing.T) {
	desk := NewDesk(func(api.Authorization) {})
	request := desk.Post(api.Authorization{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := request.Wait(ctx); got != "" {
		t.Errorf("a withdrawn request gave %q", got)
	}
	if outcome, _ := desk.Settle(request.ID, api.Once); outcome.Status != api.Withdrawn || len(desk.Pending()) != 0 {
		t.Errorf("it is %s", outcome.Status)
	}
}
