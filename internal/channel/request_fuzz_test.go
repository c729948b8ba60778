package channel

import (
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/width"

	"qwenaudio/internal/api"
)

func FuzzOnlyAPlainReplyThatNamesItsQuestionAllowsIt(f *testing.F) {
	f.Add(" Yes 4821.", false)
	f.Add("同意４８２１。", false)
	f.Add("always 4821", false)
	f.Add("y", true)
	f.Add("yes 1234", true)
	plainYes := regexp.MustCompile(`^(yes|y|allow|approve|同意|允许)(4821)?[.!。]*$`)
	f.Fuzz(func(t *testing.T, text string, quotes bool) {
		b := &Bridge{words: wordsFor("en"), state: state{Rooms: map[string]room{}}}
		b.questions = []*question{{request: "r", room: "home", code: "4821", ref: "$q", choices: []api.Decision{api.Once, api.Reject}}}
		message := Message{Room: "home", Text: text}
		if quotes {
			message.ReplyTo = "$q"
		}
		verdicts := b.hear(&b.state, message)
		if outcomes := len(verdicts) + len(b.state.Inbox) + len(b.state.Outbox); outcomes != 1 {
			t.Errorf("it was settled, passed on or answered %d times", outcomes)
		}
		bare := strings.ToLower(width.Fold.String(strings.Join(strings.Fields(text), "")))
		for _, v := range verdicts {
			if !quotes && !strings.Contains(bare, "4821") || v.decision != api.Reject && (v.decision != api.Once || !plainYes.MatchString(bare)) {
				t.Errorf("it was taken for %s", v.decision)
			}
		}
	})
}
