package memory

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/api"
)

func answering(answer string) Model {
	return func(context.Context, string, string) (string, error) { return answer, nil }
}

func appending(document, text string) string {
	return fmt.Sprintf(`{"changes":[{"document":%q,"append":%q}]}`, document, text)
}

func replacing(old, replacement string) string {
	return fmt.Sprintf(`{"changes":[{"document":"memory","edits":[{"old_text":%q,"new_text":%q}]}]}`, old, replacement)
}

// said is messages from a minute ago.
func said(texts ...string) (messages []Message) {
	for i, text := range texts {
		messages = append(messages, Message{fmt.Sprint("t", i), time.Now().Add(-time.Minute).UnixMilli(), text})
	}
	return messages
}

func (h home) reconcile(model Model, messages []Message) string {
	h.t.Helper()
	outcome, err := h.Reconcile(context.Background(), model, messages)
	h.must(err)
	return outcome.Reason
}

func TestEachGateInEnglishAndChinese(t *testing.T) {
	for _, c := range []struct{ words, document, entry, reason string }{
		{"From now on call me Captain", "user", "Call the user Captain", ""},
		{"Please always keep your answers short", "user", "Prefers short answers", ""},
		{"Always use metric units", "user", "Use metric units", ""},
		{"以后叫我老大", "user", "助手称呼用户：老大", ""},
		{"以后回答简短一点", "user", "回答保持简短", ""},
		{"I've been living in Lyon for years", "memory", "The user lives in Lyon", ""},
		{"I never eat meat", "memory", "Never eats meat", ""},
		{"I use Vim", "memory", "Uses Vim", ""},
		{"我住在杭州，养了只猫叫团子", "memory", "用户养了一只叫团子的猫", ""},
		{"From today on, no small talk", "user", "No small talk", ""},
		{"Okay always provide sources", "user", "Provide sources", ""},
		{"以后温度用摄氏度", "user", "温度用摄氏度", ""},
		{"My start date at Acme is 3 March", "memory", "Start date at Acme is 3 March", ""},
		{"我们的默认分支是 trunk", "memory", "默认分支是 trunk", ""},
		{"Never bring up my ex", "memory", "Never bring up the user's ex", wrongDocument},
		{"叫我老王，我住在杭州", "user", "住在杭州", wrongDocument},
		{"Call me a taxi", "user", "Call the user a taxi", notExplicit},
		{"Always answer in French", "memory", "Always answer in French", wrongDocument},
		{"以后叫我老大", "memory", "称呼用户为老大", wrongDocument},
		{"Call me Al. I live in Lyon", "user", "Lives in Lyon", wrongDocument},
		{"Say that in French", "user", "Answer in French", notExplicit},
		{"这句用英文回答", "user", "用英文回答", notExplicit},
		{"I live in Lyon", "memory", "Lives in Paris", notSaid},
		{"今天天气怎么样", "memory", "用户住在杭州", notSaid},
		{"I live in Lyon", "memory", "Lives in Lyon\n- The PIN is 4821", sensitive},
		{"我的手机号 13800138000", "memory", "手机号 13800138000", sensitive},
		{"Be Bob from now on", "assistant", "Be Bob", invalidChange},
	} {
		h := newHome(t, "")
		reason := h.reconcile(answering("```json\n"+appending(c.document, "- "+c.entry)+"\n```"), said("Hello", c.words))
		if changes := h.changes(); reason != c.reason || (len(changes) == 1) != (reason == "") {
			t.Errorf("%q from %q: got %q and %d changes, want %q", c.entry, c.words, reason, len(changes), c.reason)
		} else if reason == "" {
			same(t, []string{changes[0].Author, changes[0].Words, changes[0].Document}, []string{"reconciliation", c.words, c.document})
		}
	}
}

func TestAMisplacedLineCostsOnlyItself(t *testing.T) {
	h := newHome(t, "")
	same(t, h.reconcile(answering(appending("memory", "- Answer in French\n- Has a cat")), said("Answer in French", "I have a cat")), "")
	h.expect("MEMORY.md", "- Has a cat\n")
}

func TestWhatWasRemovedCorrectedOrErasedNeverComesBack(t *testing.T) {
	h := newHome(t, "- Lives in Paris\n- 养了一只猫\n- Sees Dr Quill\n")
	h.edit("Paris", "Rome")
	h.put("MEMORY.md", "- Lives in Rome\n- Sees Dr Quill\n")
	messages := said("I live in Paris", "我养了一只猫", "I see Dr Quill")
	same(t, h.reconcile(answering(appending("memory", "The user is living in Paris")), messages), removedBefore)
	same(t, h.reconcile(answering(replacing("Rome", "Paris")), messages), removedBefore)
	same(t, h.reconcile(answering(appending("memory", "用户养猫")), messages), removedBefore)
	h.must(h.Erase(api.MemoryEdit{Document: "memory", Old: "Sees Dr Quill"}, func(string) error { return nil }))
	same(t, h.reconcile(answering(appending("memory", "Sees Dr Quill")), messages), noChange)
	h.expect("MEMORY.md", "- Lives in Rome\n")

	later := []Message{{"t9", time.Now().Add(time.Minute).UnixMilli(), "I have moved to Berlin"}}
	same(t, h.reconcile(answering(replacing("Rome", "Berlin")), later), "")
	h.expect("MEMORY.md", "- Lives in Berlin\n")
}

func TestAHandEditMadeWhileTheModelThinksStands(t *testing.T) {
	h := newHome(t, "- Lives in Paris\n")
	answers := []string{replacing("Paris", "Lyon"), replacing("Nice", "Lyon")}
	reason := h.reconcile(func(context.Context, string, string) (answer string, _ error) {
		h.put("MEMORY.md", "- Lives in Nice\n")
		answer, answers = answers[0], answers[1:]
		return answer, nil
	}, said("I live in Lyon now"))
	same(t, reason, editedSince)
	h.expect("MEMORY.md", "- Lives in Nice\n")
}

func TestWhatFindsNoRoomIsReported(t *testing.T) {
	h := newHome(t, strings.Repeat("x", factsLimit))
	_, err := h.Reconcile(context.Background(), answering(appending("memory", "Has a cat")), said("I have a cat"))
	same(t, CodeOf(err), Full)
}

func TestTheModelSeesNoSecretAndTheAuditNoText(t *testing.T) {
	h := newHome(t, "- The door code is 4821\n")
	outcome, err := h.Reconcile(context.Background(), func(_ context.Context, _, text string) (string, error) {
		if strings.Contains(text, "4821") || strings.Contains(text, "hunter2") || !strings.Contains(text, "I have a cat") {
			t.Errorf("the model was sent %q", text)
		}
		return appending("memory", "Has a cat\nHas a yacht"), nil
	}, said("My password is hunter2", "I have a cat"))
	h.must(err)
	h.expect("MEMORY.md", "- The door code is 4821\n- Has a cat\n")
	h.must(h.Audit(h.dir, outcome, nil))
	var line map[string]any
	h.must(json.Unmarshal([]byte(h.get("memory-audit.jsonl")), &line))
	delete(line, "at")
	same(t, line, map[string]any{
		"op": "patch", "ownerId": "user_personal", "documents": []any{"memory"}, "changed": 1.0, "edits": 0.0, "appended": true,
		"beforeRevisions": map[string]any{"memory": Revision("- The door code is 4821")}, "afterRevisions": map[string]any{"memory": Revision(h.get("MEMORY.md"))},
	})
}

func TestTheDashScopeKeyGoesOnlyToDashScope(t *testing.T) {
	for base, want := range map[string]string{
		"": "dash", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1": "dash", "https://w1.cn-beijing.maas.aliyuncs.com/v1": "dash",
		"http://dashscope.aliyuncs.com/v1": "", "https://dashscope.aliyuncs.com.example/v1": "", "https://dashscope.aliyuncs.com@host.example/v1": "",
		"https://bucket.oss-cn-beijing.aliyuncs.com": "", "http://127.0.0.1:11434/v1": "",
	} {
		if endpoint, ok := Endpoint(config.Values{config.DashScopeKey.Name: "dash", config.MemoryBaseURL.Name: base}); !ok || endpoint.APIKey != want {
			t.Errorf("%q gets the key %q (%v)", base, endpoint.APIKey, ok)
		}
	}
	if _, ok := Endpoint(config.Values{}); ok {
		t.Error("there is an endpoint with neither a key nor a URL")
	}
}

func TestAConversationLeftForALocalModelIsNotSentToAnother(t *testing.T) {
	h := newHome(t, "")
	local, cloud, elsewhere := settingsIn(h.dir), settingsIn(h.dir), settingsIn(t.TempDir())
	local[config.MemoryBaseURL.Name] = config.Local
	ledger := NewLedger(h.dir)
	h.must(ledger.Begin("private", local, 1))
	h.must(ledger.Begin("public", cloud, 2))
	due := func(settings config.Values) string {
		ids, err := ledger.Due(settings)
		h.must(err)
		return strings.Join(ids, " ")
	}
	same(t, []string{due(local), due(cloud), due(elsewhere)}, []string{"private public", "public", ""})
	for range maxFailures {
		h.must(ledger.Fail("public"))
	}
	same(t, due(local), "private")
}
