package channel

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"qwenaudio/internal/api"
)

func TestRepliesAreAClosedList(t *testing.T) {
	for text, want := range map[string]reply{
		" Yes 4821.": {api.Once, "4821"}, "同意４８２１。": {api.Once, "4821"}, "all 4821": {api.WholeTask, "4821"}, "no": {api.Reject, ""},
		"yes 4821?": {}, "yes 4821 if it is safe": {}, "not yes 4821": {}, "yes 4821 1234": {}, "4821": {}, "": {},
	} {
		if got, ok := parseReply(text); ok != (want != reply{}) || ok && got != want {
			t.Errorf("%q is %+v (%t), want %+v", text, got, ok, want)
		}
	}
}

func TestAReplyMustFollowItsQuestionInItsRoom(t *testing.T) {
	b, err := NewBridge("test", "me", filepath.Join(t.TempDir(), "state"), nil, Host{Hold: func(bool) {}})
	if err != nil {
		t.Fatal(err)
	}
	b.state.Home = "home"
	for _, body := range []string{"ls", strings.Repeat("x", maxShownBytes+1)} {
		b.Tell(Item{Request: &api.Authorization{ID: body, Choices: []api.Decision{api.Once, api.Reject}}, Body: body}, true)
	}
	short, long, now := b.questions[0], b.questions[1], time.Now()
	expect := func(why string, want bool, q *question, decision api.Decision, room string, at time.Time) {
		t.Helper()
		if got := b.judge(&b.state, reply{decision, q.code}, Message{Room: room, At: at}); len(got) > 0 != want {
			t.Errorf("%s: got %v", why, got)
		}
	}
	expect("before the question in the room's order", false, short, api.Once, "home", now)
	for _, q := range b.questions {
		b.noteShown(Message{Ref: q.code, SentAs: q.lastPart, At: now})
	}
	expect("sent earlier, and late in coming", false, short, api.Once, "home", now.Add(-time.Second))
	expect("in another room", false, short, api.Once, "other", now)
	expect("not on offer", false, short, api.Always, "home", now)
	expect("allowing what was not shown", false, long, api.Once, "home", now)
	expect("refusing it", true, long, api.Reject, "home", now)
	expect("a real answer", true, short, api.Once, "home", now)
}

func TestLongTextIsSplitBetweenCharacters(t *testing.T) {
	text := strings.Repeat("长", partBytes) + strings.Repeat("a line\n", partBytes)
	parts := split(text)
	for _, part := range parts {
		if len(part) > partBytes || !utf8.ValidString(part) {
			t.Errorf("a part of %d bytes is too long, or torn", len(part))
		}
	}
	if strings.Join(parts, "") != text {
		t.Error("the parts are not the text")
	}
}
