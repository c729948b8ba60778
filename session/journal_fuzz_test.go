package session

import (
	"os"
	"slices"
	"testing"
	"time"
)

func FuzzAConversationGoesOnAfterAnyDamage(f *testing.F) {
	f.Add([]byte(`{"version":1,"id":"c"}
{"kind":"user","turnId":"a","text":"Hi","attachments":[{"name":"x"}]}
{"kind":"call","turnId":"a","call":{"id":"1","name":"t"}}
{"kind":"result","turnId":"a","call":{"id":"1","result":"{}"},"sources":[{"url":"u"}]}
{"kind":"answer","turnId":"a","text":"~~~go"}
{"kind":"summary","turnId":"a","text":"s"}
{"kind":"clear","turnId":"b"}
{"kind":"cut","turnId":"a","hea`))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, content []byte) {
		if err := os.WriteFile(journalPath(dir, "c"), content, 0o600); err != nil {
			t.Fatal(err)
		}
		var past, again history
		j, err := openJournal(dir, "c", &past)
		if err != nil || past.find("a new turn") != nil {
			return
		}
		messagesOf(past.before(""), "")
		Stored{Exchanges: past.exchanges}.Markdown(time.UTC)
		if err := j.add(record{Kind: userSaid, TurnID: "a new turn", Text: "Still there?"}); err != nil {
			t.Fatal(err)
		}
		_, err = openJournal(dir, "c", &again)
		known := slices.ContainsFunc(again.before(""), func(e Exchange) bool { return e.User == "Still there?" })
		if err != nil || !known || len(again.exchanges) != len(past.exchanges)+1 {
			t.Errorf("it reopens as %+v (%v)", again.exchanges, err)
		}
	})
}
