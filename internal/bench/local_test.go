//go:build bench

package bench

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/scripted"
)

// TestColdLaunch leaves the language model out by naming an endpoint that is already up.
func TestColdLaunch(t *testing.T) {
	card, llm := testkit.NewSoundCard(t, cardRate), scripted.NewLLM(t, scripted.Say("Paris."))
	home := newHome(t, card.Env(), llm.Env())
	leave := func(screen *testkit.Terminal) {
		screen.Signal(os.Interrupt)
		screen.Wait()
		home.StopGateway()
	}
	var delays series
	for range trials(5) {
		screen := testkit.StartTerminal(t, home.Command())
		screen.WaitFor(ready)
		delays = append(delays, time.Since(screen.Started))
		leave(screen)
	}
	delays.print("qwenaudio: cold launch to ready")

	screen := testkit.StartTerminal(t, home.Command())
	screen.FirstFrame()
	release := screen.Hold(testkit.Space)
	screen.WaitFor(listening)
	began := time.Since(screen.Started)
	card.Say(testkit.Speech(t, "question.wav"))
	time.Sleep(releaseDelay)
	release()
	screen.WaitFor("Paris.")
	heard := llm.Requests()[0].Transcript()[0]
	report("qwenaudio: speech begun meanwhile", "%.0f ms after launch, heard as %q", milliseconds(began), heard)
	if !strings.Contains(strings.ToLower(heard), "what is the capital of france") {
		t.Error("words were lost")
	}
}

// TestLaterTurns puts the same questions as a conversation's first turn, as its 30th and later, after it is compacted, and with a full MEMORY.md.
func TestLaterTurns(t *testing.T) {
	const late = 30
	questions := []string{"italy.wav", "planet.wav", "japan.wav", "bees.wav", "egypt.wav"}[:trials(5)]
	user := sitDown(t)
	user.ask(testkit.Speech(t, "question.wav"))
	askEach := func(when string, questions []string, before func()) time.Duration {
		var answers []answer
		for _, name := range questions {
			before()
			time.Sleep(rest)
			answers = append(answers, user.ask(testkit.Speech(t, filepath.Join("questions", name))))
		}
		printAnswers(when, answers)
		return median(column(answers, func(a answer) time.Duration { return a.delay }))
	}
	afresh := func() {
		user.enter("/new")
		time.Sleep(rest)
		user.WaitFor(ready)
	}
	first := askEach("first turn", questions, afresh)
	compare := func(when string, questions []string, before func()) {
		report(when+": against the first", "%+.0f%%", 100*(askEach(when, questions, before).Seconds()/first.Seconds()-1))
	}

	afresh()
	user.enter("/quiet")
	// Asked anything open, this model writes for half a minute.
	for _, country := range countries[:trials(late-1)] {
		user.await("done", fmt.Sprintf("What is the capital of %s?", country))
	}
	user.enter("/quiet")
	compare("30th turn", questions, func() {})
	compare("compacted", questions[:2], func() {
		user.await("summary", "/compact")
		time.Sleep(4 * rest)
	})

	must(t, os.WriteFile(filepath.Join(user.home.Dir, "data", "MEMORY.md"), fullMemory(), 0o600))
	compare("full MEMORY.md", questions, afresh)
}

func (l listener) enter(text string) {
	l.Type(text)
	l.Tap(testkit.Enter)
}

// await enters text, and waits for the conversation's file to gain a record of this kind.
func (l listener) await(kind, text string) {
	count := func() (records int) {
		journals, _ := filepath.Glob(filepath.Join(l.home.Dir, "data", "conversations", "*.jsonl"))
		for _, path := range journals {
			content, _ := os.ReadFile(path)
			records += bytes.Count(content, []byte(`"kind":"`+kind+`"`))
		}
		return records
	}
	before := count()
	l.enter(text)
	testkit.Eventually(l.t, "the end of "+text, func() bool {
		time.Sleep(50 * time.Millisecond)
		return count() > before
	})
}

var countries = strings.Fields("Peru Kenya Norway Canada Chile Greece Poland India Cuba Ireland Mexico Sweden Turkey Brazil Austria " +
	"Portugal Finland Thailand Iran Denmark Hungary Belgium Nepal Ghana Iceland Vietnam Romania Morocco Colombia")

var topics = strings.Fields("rivers chess volcanoes bread jazz glaciers trains owls coffee bridges comets tennis deserts violins whales " +
	"clocks forests cheese lighthouses camels opera tides maps windmills penguins pottery thunder bicycles castles")

// fullMemory is as many facts as MEMORY.md holds.
func fullMemory() []byte {
	const limit = 8000
	people := strings.Fields("Ana Ben Chloe Dev Emil Farah Gus Hana Ivo Jo Kemal Lena Mo")
	places := strings.Fields("Leeds Lisbon Oslo Denver Nairobi Kyoto Turin")
	shapes := []string{
		"%[1]s is a friend from %[2]s who likes %[3]s", "I lent %[1]s my book about %[3]s", "%[1]s's birthday is on the %[4]dth of May",
		"I want to visit %[2]s with %[1]s next year", "The %[3]s project is due in week %[4]d", "%[1]s cannot eat nuts, and lives at number %[4]d",
	}
	document := []byte("# MEMORY\n\n")
	for n := 0; ; n++ {
		line := fmt.Sprintf("- "+shapes[n%len(shapes)]+"\n", people[n%len(people)], places[n%len(places)], topics[n%len(topics)], 4+n%17)
		if len(document)+len(line) > limit {
			return document
		}
		document = append(document, line...)
	}
}
