package intent

import (
	"encoding/json"
	"testing"
	"time"
	"unicode/utf8"
)

func FuzzAnyWordsMakeAWellFormedPlan(f *testing.F) {
	f.Add("Remind me in an hour and a half to go, and add milk, eggs to the shopping list", "yes")
	f.Add("Remind me to stretch", "every weekday at quarter past 9 pm")
	f.Add("明天下午三点半提醒我开会，然后记住我喜欢茶", "好的")
	f.Add("Ask Codex to fix it on the 31st of March", "cancel task twenty two")
	r := newRouter()
	r.Lists = func() []string { return []string{"shopping", "购物"} }
	f.Fuzz(func(t *testing.T, first, second string) {
		var asked *Question
		for _, text := range []string{first, second} {
			if !utf8.ValidString(text) {
				return
			}
			plan, err := r.Decide(t.Context(), text, asked)
			if asked = plan.Question; err != nil {
				t.Fatal(err)
			}
			for _, call := range plan.Calls {
				var when struct {
					Delay float64   `json:"delay_seconds"`
					At    time.Time `json:"execute_at"`
				}
				if err := json.Unmarshal(call.Arguments, &when); err != nil || r.offer(call.Tool) == nil || when.Delay < 0 {
					t.Errorf("%q gave %s %s (%v)", text, call.Tool, call.Arguments, err)
				}
			}
		}
	})
}
