//go:build bench

package bench

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
	"qwenaudio/internal/safefile"
	"qwenaudio/internal/testkit"
)

// A talker makes up sentences whose words are as unevenly common as real ones: the commonest is in half of the turns.
type talker struct {
	*rand.Rand
	ranks *rand.Zipf
}

func newTalker() talker {
	random := rand.New(rand.NewPCG(1, 2))
	return talker{random, rand.NewZipf(random, 1.1, 8, 30_000)}
}

func (t talker) sentence(words int, chinese bool) string {
	var text strings.Builder
	for range words {
		rank := t.ranks.Uint64()
		if chinese {
			text.WriteString(string([]rune{0x4e00 + rune(rank%3000), 0x4e00 + rune(rank*7%2999)}) + []string{"", "的", "，"}[t.IntN(3)])
			continue
		}
		for rank += 400; rank > 0; rank /= 20 {
			text.WriteByte("bcdfghklmnprtvzaeiou"[rank%20])
		}
		text.WriteString([]string{" ", " the ", " and ", " to "}[t.IntN(4)])
	}
	return text.String()
}

// store writes a conversation as the gateway does, an answer a sentence at a time.
func (t talker) store(test *testing.T, home *testkit.Home, id string, turns int, began time.Time) {
	var journal bytes.Buffer
	chinese := t.IntN(4) == 0
	fmt.Fprintf(&journal, `{"version":1,"id":%q,"directory":"/","createdAt":%d}`+"\n", id, began.UnixMilli())
	for i := range turns {
		turn := fmt.Sprintf("turn-%032x", i)
		fmt.Fprintf(&journal, `{"kind":"user","turnId":%q,"at":%d,"text":%q}`+"\n", turn, began.UnixMilli()+int64(i)*1000, t.sentence(7, chinese))
		for range 3 {
			fmt.Fprintf(&journal, `{"kind":"answer","turnId":%q,"text":"%s. "}`+"\n", turn, t.sentence(7, chinese))
		}
		fmt.Fprintf(&journal, `{"kind":"done","turnId":%q}`+"\n", turn)
	}
	must(test, safefile.Create(filepath.Join(home.Dir, "data", "conversations", id+".jsonl"), journal.Bytes()))
}

// launch starts a home's gateway, and keeps it until the test ends.
func launch(t *testing.T, home *testkit.Home) *client.Gateway {
	t.Setenv("XDG_RUNTIME_DIR", home.Dir)
	gateway := client.Private(config.Dirs{Runtime: filepath.Join(home.Dir, "data")})
	home.Run("conversations", "list")
	conn, err := gateway.Dial(t.Context(), "idle")
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return gateway
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

func TestRecall(t *testing.T) {
	const conversations, turns = 1000, 50
	talker, empty, full := newTalker(), testkit.NewHome(t), testkit.NewHome(t)
	for i := range conversations {
		talker.store(t, full, fmt.Sprint("c", i), turns, time.Now().Add(time.Duration(i-conversations)*8*time.Hour))
	}
	time.Sleep(2 * time.Second) // a file that has just changed is read again at each search
	gateway := launch(t, full)
	search := func(search api.Search) time.Duration {
		return timed(func() {
			found, err := gateway.Search(t.Context(), search)
			if must(t, err); len(found.Warnings) > 0 {
				t.Fatal(found.Warnings)
			}
		})
	}
	series{search(api.Search{Words: "first"})}.print("recall: index 100,000 messages")
	var always, lately, afterTurn series
	for i := range trials(200) {
		question := api.Search{Words: "what did we say about " + talker.sentence(1+i%4, i%5 == 0), Limit: 5}
		always = append(always, search(question))
		question.From = time.Now().AddDate(0, 0, -14).Format(time.DateOnly)
		lately = append(lately, search(question))
	}
	for i := range trials(100) {
		_, err := safefile.Append(filepath.Join(full.Dir, "data", "conversations", "c0.jsonl"),
			fmt.Appendf(nil, `{"kind":"user","turnId":"new-%d","text":%q}`+"\n", i, talker.sentence(7, false)))
		must(t, err)
		afterTurn = append(afterTurn, search(api.Search{Words: talker.sentence(1+i%4, i%5 == 0), Limit: 5}))
	}
	always.print("recall over 100,000 messages")
	lately.print("recall, the last two weeks of them")
	afterTurn.print("recall, with a new turn to index")
	series{timed(func() { full.Run("conversations", "list") })}.print("list 1,000 conversations")
	series{timed(func() { full.Run("conversations", "delete", "c1") })}.print("delete one of them")

	var without, with series
	for range trials(repeats) {
		for home, delays := range map[*testkit.Home]*series{empty: &without, full: &with} {
			home.StopGateway()
			*delays = append(*delays, timed(func() { _ = home.Command("conversations", "show", "absent").Run() }))
		}
	}
	without.print("launch to a gateway's answer, no messages")
	with.print("launch to a gateway's answer, 100,000")
}

func TestOpenLongConversation(t *testing.T) {
	home, talker := testkit.NewHome(t), newTalker()
	for i := range trials(repeats) {
		talker.store(t, home, fmt.Sprint("long", i), 5000, time.Now())
	}
	gateway := launch(t, home)
	var delays series
	for i := range trials(repeats) {
		began := time.Now()
		conn, err := gateway.Dial(t.Context(), fmt.Sprint("long", i))
		must(t, err)
		conn.Send(api.Event{Type: api.Connect, Hello: &api.Hello{ClientType: "cli", PushToTalk: true}})
		for event := (api.Event{}); len(event.Messages) == 0; {
			event, err = conn.Receive()
			must(t, err)
		}
		delays = append(delays, time.Since(began))
		_ = conn.Close()
		time.Sleep(rest)
	}
	delays.print("open a conversation of 5,000 turns")
}
