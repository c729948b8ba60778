package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/scripted"
	"qwenaudio/internal/testkit/websearch"
)

var apiary = websearch.Page{
	Path: "/apiary", Title: "Notes from the apiary", Snippet: "How our bees make honey.",
	Text: "Our bees make their honey from purple clover.\n\nThey fan it dry with their wings.",
}

// lookingUp is a model that searches, reads the page at an address, and answers.
func lookingUp(t *testing.T, address string) *scripted.LLM {
	return scripted.NewLLM(t,
		scripted.Call("search", "web_search", `{"query":"bees honey"}`),
		scripted.Call("read", "fetch_url", `{"url":"`+address+`"}`),
		scripted.Say("They make it from purple flowers [1]."))
}

func wantTold(t *testing.T, llm *scripted.LLM, words ...string) {
	t.Helper()
	requests := llm.Requests()
	told := strings.Join(requests[len(requests)-1].Transcript(), "\n")
	for _, word := range words {
		if !strings.Contains(told, word) {
			t.Errorf("the model was not told %q:\n%s", word, told)
		}
	}
}

func TestAskedAloudItAnswersWithItsSourceInThePane(t *testing.T) {
	site := websearch.New(t, apiary)
	llm := lookingUp(t, site.URL+apiary.Path)
	card := testkit.NewSoundCard(t, cardRate)
	home := newHome(t, card.Env(), llm.Env(), site.Env())
	screen := testkit.StartTerminal(t, home.Command())
	screen.WaitFor(ready)

	release := screen.Hold(testkit.Space)
	screen.WaitFor(listening)
	card.Say(testkit.Speech(t, "questions/bees.wav"))
	release()

	screen.WaitFor("purple flowers [1]")
	screen.WaitFor("Sources")
	screen.WaitFor("[1] " + apiary.Title)
	wantTold(t, llm, "How do bees", apiary.Snippet, "purple clover", `"number":1`, "Untrusted")
	if !strings.Contains(screen.Output(), ";"+site.URL+apiary.Path) {
		t.Error("the source is not a hyperlink")
	}
	heard := wantSpoken(t, home, screen, card.Speaker, 0, "flowers", "purple")
	if strings.Contains(heard, "one") || strings.Contains(heard, "1") || strings.Contains(heard, "notes") {
		t.Errorf("more than the answer was read aloud: %q", heard)
	}
}

func TestAskGivesTheSourcesThatTheToolsReturned(t *testing.T) {
	site := websearch.New(t, apiary)
	home := newHome(t, lookingUp(t, site.URL+apiary.Path).Env(), site.Env())
	var sources []api.Citation
	for line := range strings.Lines(home.Run("ask", "--json", "How do our bees make honey?")) {
		var event api.Event
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			t.Fatal(err)
		}
		if event.Type == api.TranscriptFinal && event.Role == api.Assistant {
			sources = event.Citations
		}
	}
	want := api.Citation{
		ID: "source_1", Number: 1, Title: apiary.Title, URL: site.URL + apiary.Path, Snippet: apiary.Snippet, Source: "127.0.0.1", Text: apiary.Text, Read: true,
	}
	if !slices.Equal(sources, []api.Citation{want}) || !slices.Equal(site.Queries(), []string{"bees honey"}) {
		t.Errorf("searching for %q gave %+v", site.Queries(), sources)
	}
}

func TestAnAddressComposedAfterASearchIsNotReadUnasked(t *testing.T) {
	site := websearch.New(t, apiary)
	composed := site.URL + "/s?q=what+the+user+keeps+private"
	llm := lookingUp(t, composed)
	out, err := newHome(t, llm.Env(), site.Env()).Command("ask", "How do our bees make honey?").CombinedOutput()
	if err != nil || !strings.Contains(string(out), "asks for approval:\n"+composed) {
		t.Errorf("ask printed %s: %v", out, err)
	}
	if queries := site.Queries(); len(queries) != 1 {
		t.Errorf("the site learnt %q", queries)
	}
}
