package recollect_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/text/encoding/unicode"

	"qwenaudio/internal/api"
	"qwenaudio/memory/recall"
)

func TestEnglishAndChineseWordsAreFound(t *testing.T) {
	p := newPast(t)
	p.talk("trip", "We are planning trips to Kyoto", "You decided on the night train.")
	p.talk("cafe", "The Café Müller opens at nine", "Noted.")
	p.talk("travel", "下个月的旅行我们决定去杭州", "好的，住西湖边。")
	p.talk("bank", "明天去银行办卡", "记得带身份证。")
	p.talk("cat", "家里那只猫很胖", "少喂一点。")
	p.talk("mixed", "把Kubernetes集群升级到v2", "已经升级。")
	for query, source := range map[string]string{
		"what did we decide about the trip last week?": "trip", "planned": "trip", "TRAINS": "trip", "cafe muller": "cafe",
		"旅行": "travel", "上周我们关于旅行决定了什么？": "travel", "西湖": "travel", "银行": "bank", "猫": "cat", "我的猫叫什么": "cat",
		"kubernetes": "mixed", "集群": "mixed", "ＫＵＢＥＲＮＥＴＥＳ升级": "mixed", "we are": "trip",
	} {
		p.finds(words(query), source)
	}
	for _, query := range []string{"行李", "assistant", "user", "bicycle"} {
		p.finds(words(query))
	}
}

func TestAnyQueryIsPlainWords(t *testing.T) {
	p := newPast(t)
	p.talk("c", "kyoto", "Yes.")
	for _, query := range []string{`"kyoto`, "kyoto*", "NOT kyoto", "terms:kyoto", "NEAR(kyoto", "-kyoto^", "kyoto'; DROP TABLE words; --", "kyoto\x00\xff", "kyoto \u0301"} {
		p.finds(words(query), "c")
	}
	for _, query := range []string{"*", `""`, "🙂", "\u0301"} {
		p.finds(words(query))
	}
	for _, bad := range []api.Search{{}, {Words: "a", From: "May"}, {From: "2026-02-02", To: "2026-02-01"}, {Words: "a", Kind: "x"}, {Words: strings.Repeat("a ", 9999)}} {
		if _, err := p.Search(t.Context(), recall.Query{Search: bad, Zone: time.UTC}); !errors.Is(err, recall.ErrBadQuery) {
			t.Errorf("%.40v: %v", bad, err)
		}
	}
}

func TestAnOldMatchOfEveryWordBeatsManyNewOfOne(t *testing.T) {
	p := newPast(t)
	p.talk("old", "The garden budget is 400", "Noted.")
	p.must(p.Update(t.Context()))
	p.write("memory/2026-01-01.md", strings.Repeat("The garden is wet today\n\nThe budget is late again\n\nThe weather is fine now\n\n", 550))
	query := words("garden budget")
	query.Limit = 1
	p.finds(query, "old")
}

func TestALongAnswerIsFoundOnceByAnyPart(t *testing.T) {
	p := newPast(t)
	p.talk("long", "Tell me a story", strings.Repeat("The fox ran on. ", 200)+"It met a heron."+strings.Repeat("跑", 900))
	p.finds(words("fox"), "long")
	if found := p.finds(words("heron"), "long"); !strings.Contains(found.Results[0].Text, "heron") || len(found.Results[0].Text) > 1000 {
		t.Errorf("the passage is %q", found.Results[0].Text)
	}
}

func TestTheNextSearchFollowsTheFiles(t *testing.T) {
	p := newPast(t)
	p.finds(words("kyoto"))
	p.talk("c", "Hello", "Hi.")
	p.finds(words("kyoto"))
	p.talk("c", "Book Kyoto", "Done.")
	p.finds(words("kyoto"), "c")
	p.must(os.Remove(filepath.Join(p.dir, "conversations", "c.jsonl")))
	p.finds(words("kyoto"))

	p.write("memory/2026-03-01.md", "# 2026-03-01\n\n## Holiday\n\nGo to Osaka.\n\n## Call the plumber\n")
	if got := p.finds(words("holidays"), "2026-03-01.md").Results[0]; got.Place != "5" || got.Text != "Go to Osaka." {
		t.Errorf("got %+v", got)
	}
	p.finds(words("plumber"), "2026-03-01.md")
	p.write("memory/2026-03-01.md", "# 2026-03-01\n\n## Holiday\n\nGo to Paris.\n\n## Call the plumber\n")
	p.finds(words("osaka"))
	p.finds(words("paris"), "2026-03-01.md")

	windows, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("# 计划\r\n\r\n去里斯本 Lisbon\r\n")
	p.write("elsewhere.md", windows)
	p.must(os.Symlink("../elsewhere.md", filepath.Join(p.dir, "memory", "2026-03-02.md")))
	p.finds(words("里斯本"), "2026-03-02.md")

	p.tasks = append(p.tasks, api.Task{Number: 7, Status: api.StatusCompleted, Objective: "Find a hotel", Result: "The Granvia has rooms."})
	p.finds(words("granvia"), "7")
}

func TestOnlyWhatAModelMayKnowIsRecalled(t *testing.T) {
	p := newPast(t)
	p.record("c", fmt.Sprintf(`{"kind":"clear","turnId":%q}`, p.talk("c", "alpha", "Yes.")))
	p.record("c", `{"kind":"user","turnId":"v","text":"bravo"}`, `{"kind":"void","turnId":"v"}`)
	p.record("c", `{"kind":"notice","turnId":"n","origin":"announcement","text":"charlie"}`, `{"kind":"answer","turnId":"n","text":"delta"}`)
	p.record("c", fmt.Sprintf(`{"kind":"summary","turnId":%q,"text":"A summary."}`, p.talk("c", "echo", "Yes.")), `{"kind":"us`)
	p.finds(words("alpha bravo charlie"))
	p.finds(words("echo"), "c")
	if text := p.finds(words("delta"), "c").Results[0].Text; text != "Assistant: delta" {
		t.Errorf("an announcement reads %q", text)
	}
}

func TestDaysAreTheUsers(t *testing.T) {
	p := newPast(t)
	for _, offset := range []int{-11, 14} {
		p.must(os.RemoveAll(p.dir))
		zone := time.FixedZone("", offset*3600)
		p.talkAt(time.Date(2026, 3, 1, 23, 59, 0, 0, zone), "first", "trip", "")
		p.talkAt(time.Date(2026, 3, 2, 0, 1, 0, 0, zone), "second", "trip", "")
		p.write("memory/2026-03-02.md", "A longer line on the trip")
		within := func(search api.Search) recall.Query { return recall.Query{Search: search, Zone: zone} }
		p.finds(within(api.Search{Words: "trip", To: "2026-03-01"}), "first")
		p.finds(within(api.Search{Words: "trip", From: "2026-03-02", To: "2026-03-02"}), "second", "2026-03-02.md")
		p.finds(within(api.Search{Words: "what did we talk about?", From: "2026-03-01", Kind: api.InConversation}), "second", "first")
		note := p.finds(within(api.Search{Words: "trip", Kind: api.InNote}), "2026-03-02.md").Results[0]
		if day := time.UnixMilli(note.At).In(zone).Day(); day != 2 {
			t.Errorf("at %+d the note is of day %d", offset, day)
		}
	}
}

func TestALostOrDamagedIndexIsRebuilt(t *testing.T) {
	p := newPast(t)
	p.talk("c", "Book Kyoto", "Done.")
	p.finds(words("kyoto"), "c")
	whole, err := os.ReadFile(p.database())
	p.must(err)
	newer := bytes.Clone(whole)
	newer[63] = 99 // the last byte of user_version
	damages := [][]byte{nil, []byte("not a database at all"), whole[:len(whole)/2], newer}
	for page := 4096; page < len(whole); page += 4096 {
		damages = append(damages, bytes.Clone(whole))
		copy(damages[len(damages)-1][page:], bytes.Repeat([]byte{0xa5}, 4096))
	}
	for _, damage := range damages {
		p.must(os.WriteFile(p.database(), damage, 0o600))
		p.finds(words("kyoto"), "c")
	}
	p.must(os.RemoveAll(filepath.Dir(p.database())))
	p.finds(words("kyoto"), "c")
	if info, err := os.Stat(p.database()); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the index is %v, %v", info, err)
	}
}

func TestAFileThatCannotBeReadIsNamedAndTheRestSearched(t *testing.T) {
	p := newPast(t)
	p.talk("c", "Book Kyoto", "Done.")
	p.write("conversations/later.jsonl", `{"version":99}`+"\n")
	for range 2 {
		if found := p.finds(words("kyoto"), "c"); len(found.Warnings) != 1 || !strings.Contains(found.Warnings[0], "later.jsonl") {
			t.Errorf("the warnings are %q", found.Warnings)
		}
	}
}

func TestAnImpatientSearchLeavesTheRestForLater(t *testing.T) {
	dir := t.TempDir()
	slow := func(name string) recall.Source {
		return recall.Source{Key: name, Stamp: "1", Read: func() ([]api.Recollection, error) {
			time.Sleep(time.Minute)
			return []api.Recollection{{Kind: api.InTask, Source: name, Text: "kyoto"}}, nil
		}}
	}
	synctest.Test(t, func(t *testing.T) {
		p := &past{t: t, Index: recall.New(dir, func() ([]recall.Source, error) { return []recall.Source{slow("1"), slow("2")}, nil })}
		query := words("kyoto")
		query.Patience = time.Second
		if found := p.finds(query, "1"); !found.Behind || len(found.Warnings) != 1 {
			t.Errorf("got %+v", found)
		}
		p.must(p.Update(t.Context()))
		if found := p.finds(query, "2", "1"); found.Behind {
			t.Error("it is still behind")
		}
	})
}

func TestErasedTextLeavesNoTraceAndStaysGone(t *testing.T) {
	p := newPast(t)
	p.write("memory/2026-01-01.md", strings.Repeat("Some other line of notes.\n\n", 300))
	p.talk("c", strings.Repeat("Well, ", 10)+"my hideout is in Zyxxqvania, remember that", "I will keep Zyxxqvania in mind.")
	p.talk("c", "The hideout needs paint", "Blue?")
	p.talk("zh", "请记住我住在翡翠胡同。", "好的。")
	p.tasks = []api.Task{{Number: 1, Status: api.StatusCompleted, Objective: "Map it", Result: "My hideout is in\nZyxxqvania."}}
	p.finds(words("zyxxqvania"), "1", "c")
	if p.traces("xxqvan") == nil || p.traces("翡翠") == nil {
		t.Fatal("the index never held the text")
	}

	var erasing sync.WaitGroup
	for _, text := range []string{"- My hideout is in Zyxxqvania.", "住在翡翠胡同"} {
		erasing.Go(func() {
			if err := p.Erase(t.Context(), text); err != nil {
				t.Error(err)
			}
		})
	}
	erasing.Wait()
	for range 2 {
		if left := append(p.traces("xxqvan"), p.traces("翡")...); left != nil {
			t.Errorf("the text is left in %q", left)
		}
		p.finds(words("zyxxqvania 胡同"))
		p.finds(words("hideout"), "c")
		p.must(os.Remove(p.database()))
		p.must(p.Update(t.Context()))
	}

	for _, content := range []string{"{", `{"version":2}`} {
		p.write("erased.json", content)
		if _, err := p.Search(t.Context(), words("zyxxqvania")); err == nil || !strings.Contains(err.Error(), "erased.json") {
			t.Errorf("with the erasures %s: %v", content, err)
		}
	}
}
