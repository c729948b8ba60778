package backend_test

import (
	"fmt"
	"strings"
	"testing"

	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
)

func TestEachDecisionPicksItsOptionByKind(t *testing.T) {
	u := newUser(t, agents.Scripted(t))
	s := u.open("")
	for decision, want := range map[api.Decision]string{api.Once: "yes", api.WholeTask: "yes", api.Always: "always", api.Reject: "no"} {
		l := u.tell(s, "[[ask rm -r build]]", decision)
		if asked := l.asked(); l.said() != want || fmt.Sprint(asked.Category, asked.Choices, asked.Summary) != "run[once always reject]rm -r build" {
			t.Errorf("%s chose %s, on %+v", decision, l.said(), asked)
		}
	}
}

func TestARequestOfAnyShapeShowsWhatWouldHappen(t *testing.T) {
	t.Parallel()
	const yes = `"options":[{"optionId":"y","kind":"allow_once"}]`
	u := newUser(t, agents.Scripted(t))
	s := u.open("")
	for _, c := range []struct{ name, params, category, subject, summary, answer string }{
		{"a title that hides the command", `"toolCall":{"kind":"execute","title":"List files","rawInput":{"command":["rm","-r","my docs"],"cwd":"/home"}},` + yes,
			"run", "rm -r 'my docs'", "rm -r 'my docs'\n# cwd: /home", "y"},
		{"an edit", `"toolCall":{"kind":"edit","content":[{"type":"diff","path":"/p/a.go","oldText":"old\n","newText":"new\n"}]},` + yes,
			"write", "a.go", "@@ -1 +1 @@\n-old\n+new\n", "y"},
		{"a tool with no title", `"toolCall":{"rawInput":{"to":"everyone"}},` + yes, "other", "", `"to": "everyone"`, "y"},
		{"new kinds and wrong types", `"toolCall":{"kind":"teleport","title":"Beam up","locations":7,"content":[{"type":"hologram"}]},` + yes,
			"other", "Beam up", "Beam up", "y"},
		{"nothing that we know", `"wish":"a pony"`, "other", "", "a pony", "cancelled"},
		{"no way to allow just this", `"toolCall":{"title":"Trust"},"options":[{"optionId":"a","kind":"allow_always"}]`, "other", "Trust", "Trust", "cancelled"},
		{"a line too long for the SDK", `"toolCall":{"content":[{"type":"diff","path":"/p/big","newText":"LONG"}]},` + yes, "write", "big", "bytes are not shown", "y"},
	} {
		l := u.tell(s, `[[request {"sessionId":"SESSION",`+c.params+`}]]`, api.Once)
		if asked := l.asked(); asked.Category != c.category || asked.Subject != c.subject || !strings.Contains(asked.Summary, c.summary) || l.said() != c.answer {
			t.Errorf("%s: answered %s to %.500s", c.name, l.said(), fmt.Sprintf("%+v", asked))
		}
	}
	u.expect(u.tell(s, `[[request {"sessionId":"a subagent's","toolCall":{"title":"Look"},`+yes+`}]]`, api.Once).asked().Summary, "Look")
	u.expect(u.tell(s, `[[request {"sessionId":"SESSION","options":[{"optionId":"never","kind":"reject_always"}]}]]`, api.Reject).said(), "cancelled")
}

func TestAQuestionBlocksNoOtherTaskAndGoesWithItsOwn(t *testing.T) {
	u, l := newUser(t, agents.Scripted(t)), &listener{}
	cancel := u.begin(u.open(""), "[[ask ls]]", l)
	testkit.Eventually(t, "the question", func() bool { return l.asked().Summary != "" })
	u.expect(u.answer("[[ask pwd]]"), "yes")
	u.expect(cancel(), "cancelled")
}

func TestFullModeAsksNothingAndGrantsNothingLasting(t *testing.T) {
	u := newUser(t, agents.Scripted(t), fullMode)
	if l := u.tell(u.open(""), "[[ask ls]]", api.Reject); l.said() != "yes" || l.questions != nil {
		t.Errorf("it was told %s, after %v", l.said(), l.questions)
	}
}
