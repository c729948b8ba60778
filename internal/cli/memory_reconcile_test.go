package cli_test

import (
	"strings"
	"testing"

	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/scripted"
	"qwenaudio/internal/wire"
)

const foundCat = `{"changes":[{"document":"memory","append":"- Has a cat"},{"document":"user","append":"- 称呼用户为老大"}]}`

var fourMessages = []string{"Hello", "I have a cat", "以后叫我老大", "Goodbye"}

func reconcilingHome(t *testing.T, voice *scripted.LLM, baseURL string, env ...string) *testkit.Home {
	return testkit.NewHome(t, append(append(voice.Env(), "QWEN_AUDIO_REALTIME_PROVIDER=local", "QWEN_AUDIO_MEMORY_AUTO=on", "QWEN_AUDIO_MEMORY_BASE_URL="+baseURL), env...)...)
}

func sayEach(home *testkit.Home, messages ...string) {
	for _, message := range messages {
		home.Run("ask", "--session", "chat", message)
	}
}

func awaitAudit(t *testing.T, home *testkit.Home, part string) {
	t.Helper()
	testkit.Eventually(t, part+" in the audit", func() bool { return strings.Contains(contentOf(home, "memory-audit.jsonl"), part) })
}

func TestReconciliationNeedsFourNewMessagesAndKeepsTheDashScopeKey(t *testing.T) {
	model := scripted.NewLLM(t, scripted.Say(foundCat), scripted.Say(`{"changes":[]}`))
	home := reconcilingHome(t, scripted.NewLLM(t, scripted.Say("You own a yacht.")), model.URL, "DASHSCOPE_API_KEY=sk-for-dashscope-alone")
	sayEach(home, fourMessages...)
	awaitAudit(t, home, `"op":"patch"`)
	holdsAll(t, home.Run("memory", "log"), "by reconciliation", "from “I have a cat”", "+ Has a cat", "USER.md", "from “以后叫我老大”")
	holdsAll(t, contentOf(home, "usage.jsonl"), `"role":"reconciliation"`)

	home.StopGateway()
	sayEach(home, "one", "two", "three", "four")
	awaitAudit(t, home, `"reason":"no_change"`)
	requests := model.Requests()
	if first := requests[0]; len(requests) != 2 || strings.Contains(first.Authorization, "sk-") || strings.Contains(first.Messages[1].Content, "yacht") {
		t.Fatalf("got %+v", requests)
	}
	holdsAll(t, requests[1].Messages[1].Content, "<said>\n> one\n> two\n> three\n> four\n</said>")
}

func TestReconciliationOutlivesAQuitAndAFailure(t *testing.T) {
	model := scripted.NewLLM(t, scripted.Hang, scripted.Refuse(401, "no"), scripted.Say(foundCat))
	home := reconcilingHome(t, scripted.NewLLM(t, scripted.Say("Yes.")), model.URL, "QWEN_AUDIO_MEMORY_API_KEY=its-own-key")
	sayEach(home, fourMessages...)
	testkit.Eventually(t, "the request", func() bool { return len(model.Requests()) == 1 })
	for _, outcome := range []string{`"op":"error"`, `"op":"patch"`} {
		home.StopGateway()
		home.Run("ask", "Something else")
		awaitAudit(t, home, outcome)
	}
	if names := filesHolding(home, "its-own-key"); len(names) > 0 || model.Requests()[2].Authorization != "Bearer its-own-key" {
		t.Errorf("the key is in %v, and %q was sent", names, model.Requests()[2].Authorization)
	}
}

func TestAfterACrashTheLocalModelReconcilesWhatWasNotCleared(t *testing.T) {
	yes := scripted.Say("Yes.")
	voice := scripted.NewLLM(t, yes, yes, yes, yes, yes, scripted.Say(foundCat))
	home := reconcilingHome(t, voice, "local")
	gateway := with(home.Command("gateway"), "PORT=0")
	if err := gateway.Start(); err != nil {
		t.Fatal(err)
	}
	crash := func() { _, _ = gateway.Process.Kill(), gateway.Wait() }
	defer crash()
	testkit.Eventually(t, "the gateway", func() bool { return pid(t, home) != 0 })
	conn, err := private(home).Dial(t.Context(), "chat")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	conn.Send(api.Event{Type: api.Connect, Hello: &api.Hello{NoDevice: true}})
	typeEach(t, conn, "Off the record")
	conn.Send(api.Event{Type: api.ConversationClear})
	await(t, conn, api.ConversationContext)
	typeEach(t, conn, fourMessages...)
	crash()

	home.Run("memory", "search", "anything") // launches the next gateway
	awaitAudit(t, home, `"op":"patch"`)
	holdsAll(t, voice.Requests()[5].Messages[1].Content, "<said>\n> Hello\n")
	holdsAll(t, contentOf(home, "MEMORY.md"), "- Has a cat")
}

func typeEach(t *testing.T, conn *wire.Conn, messages ...string) {
	for _, message := range messages {
		conn.Send(api.Event{Type: api.InputMessage, Text: message, Silent: true})
		await(t, conn, api.TurnDone)
	}
}
