package cli_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/scripted"
	"qwenaudio/internal/testkit/tiny"
)

func withFirstStage(t *testing.T, llm *scripted.LLM, settings ...string) *testkit.Home {
	return testkit.NewHome(t, append(append(llm.Env(), "QWEN_AUDIO_MODEL_DIR="+tiny.Dir(t), "QWEN_AUDIO_LOCAL_MODELS=tiny"), settings...)...)
}

func TestADryRunPrintsALineForEachAndDoesNothing(t *testing.T) {
	llm := scripted.NewLLM(t, scripted.Call("a", "notes", `{"action":"add","list":"x","items":["tea"]}`), scripted.Say("Paris."))
	for mode, want := range map[string]string{
		"auto":   `{"calls":[{"tool":"notes","arguments":{"action":"add","list":"x","items":["tea"]}}],"asks":""}` + strings.Repeat("\n"+`{"calls":[],"asks":""}`, 3) + "\n",
		"always": `{"calls":[{"tool":"notes","arguments":{"action":"add","list":"x","items":["tea"]}}],"asks":""}` + strings.Repeat("\n"+`{"calls":[],"asks":""}`, 2) + "\n" + `{"calls":[{"tool":"schedule_reminder","arguments":{"reminder":"pay"}}],"asks":"argument"}` + "\n",
	} {
		home := withFirstStage(t, llm, "QWEN_AUDIO_LOCAL_FIRST_STAGE="+mode)
		command := home.Command("ask", "--dry-run")
		command.Stdin = strings.NewReader("\ufeffAdd tea to my x list\r\n\r\nWho wrote Hamlet?\r\nRemind me to pay")
		if out, err := command.CombinedOutput(); err != nil || string(out) != want {
			t.Errorf("%s: it printed\n%s%v", mode, out, err)
		}
		if lists, stored := home.Run("notes", "--json"), home.Run("conversations", "--json"); strings.Contains(lists+stored, "tea") {
			t.Errorf("%s: it left %s%s", mode, lists, stored)
		}
	}
}

func TestAnEndpointGetsEveryRequestUntilItProvesSlow(t *testing.T) {
	late := scripted.Steps(func(http.ResponseWriter, *http.Request) { time.Sleep(1600 * time.Millisecond) }, scripted.Say("Late."))
	llm := scripted.NewLLM(t, scripted.Say("Soon."), late, late, late, scripted.Say("Ana."))
	home := withFirstStage(t, llm)
	for range 4 {
		home.Run("ask", "What time is it?")
	}
	if requests := llm.Requests(); len(requests) != 4 || len(requests[3].Tools) < 10 {
		t.Fatalf("it had %d of the first four requests", len(requests))
	}

	facts := "- My sister is called Ana\n" + strings.Repeat("- Shelf 4 of the garage holds paint\n", 60)
	for name, content := range map[string]string{"MEMORY.md": facts, "USER.md": "- Never rhyme\n"} {
		if err := os.WriteFile(filepath.Join(home.Dir, "data", name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	say := func(words string) string { return strings.TrimSpace(home.Run("ask", "--session", "s", words)) }
	if first, second := say("Add something to my shopping list."), say("Tea."); first != "What shall I add to your shopping list?" || second != "Added Tea to your shopping list." {
		t.Errorf("it said %q and %q", first, second)
	}
	say("Who is my sister?")
	requests := llm.Requests()
	plain := requests[len(requests)-1]
	system, transcript := plain.Messages[0].Content, plain.Transcript()
	if len(requests) != 5 || len(plain.Tools) > 0 || strings.Contains(system, "Shelf") || !strings.Contains(system, "Never rhyme") {
		t.Errorf("request %d has %d tools and the prompt %q", len(requests), len(plain.Tools), system)
	}
	if last := transcript[len(transcript)-1]; !strings.Contains(last, "called Ana") || strings.Contains(last, "Shelf") || !strings.Contains(fmt.Sprint(transcript), `notes{"action":"add"`) {
		t.Errorf("the model read %q", transcript)
	}
}

func TestAnEndpointThatRefusesToolsStillActsWithNoModels(t *testing.T) {
	llm := scripted.NewLLM(t, scripted.Refuse(http.StatusBadRequest, "it does not support tools"), scripted.Say("Paris."))
	home := testkit.NewHome(t, llm.Env()...)
	if said := home.Run("ask", "Add tea to my shopping list."); !strings.Contains(said, "Added tea") {
		t.Errorf("it said %q", said)
	}
	if out, err := home.Command("ask", "What is the capital of France?").CombinedOutput(); err != nil || !strings.Contains(string(out), "Paris.") || !strings.Contains(string(out), "qwenaudio models pull") {
		t.Errorf("it printed %q: %v", out, err)
	}
}

func TestAMisheardAdditionIsPutRight(t *testing.T) {
	home := withFirstStage(t, scripted.NewLLM(t, scripted.Refuse(http.StatusBadRequest, "it does not support tools")))
	for _, turn := range [][2]string{
		{"Add turrets to my shopping list.", "Added turrets to your shopping list."},
		{"No, I said carrots.", "Take turrets off your shopping list? Add carrots to your shopping list?"},
		{"Yes.", "Took turrets off your shopping list. Added carrots to your shopping list."},
		{"Remind me in an hour to call one.", "Reminder in 1 hour: call one."},
		{"Undo that.", "Cancelled: call one."},
		{"What reminders do I have?", "You have no reminders."},
		{"Read my shopping list.", "Your shopping list has carrots."},
	} {
		if said := strings.TrimSpace(home.Run("ask", "--session", "s", turn[0])); said != turn[1] {
			t.Errorf("to %q it said %q", turn[0], said)
		}
	}
}
