//go:build bench

package bench

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/testkit"
)

// TestEverydayAgainstPlain puts requests and questions by turns, so that both meet the same machine and history.
func TestEverydayAgainstPlain(t *testing.T) {
	user, requests := sitDown(t), []string{"time", "add", "list", "remember"}
	var everyday series
	asked := 0
	plain := askAll(t, func(question []int16) time.Duration {
		plain := user.ask(question).delay
		time.Sleep(rest)
		everyday = append(everyday, user.ask(testkit.Speech(t, "requests/"+requests[asked%len(requests)]+".wav")).delay)
		asked++
		return plain
	})
	everyday[1:].print("everyday request: last word to first sound")
	series(plain).print("plain question: last word to first sound")
}

// TestDeciding times each line of `ask --dry-run`, so it includes the trip to the gateway and the listing of tools.
func TestDeciding(t *testing.T) {
	labelled, err := os.ReadFile(testkit.Path("internal", "eval", "testdata", "tuning.txt"))
	if err != nil {
		t.Fatal(err)
	}
	command := newHome(t).Command("ask", "--dry-run")
	requests, _ := command.StdinPipe()
	printed, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = requests.Close(), command.Wait() }()
	answers := bufio.NewScanner(printed)
	decide := func(text string) time.Duration {
		began := time.Now()
		if fmt.Fprintln(requests, text); !answers.Scan() {
			t.Fatalf("no line came of %q", text)
		}
		return time.Since(began)
	}
	decide("Are the models loaded?")
	var acted, plain series
	for line := range strings.Lines(string(labelled)) {
		if text, label, ok := strings.Cut(line, " | "); ok && label == "-\n" {
			plain = append(plain, decide(text))
		} else if ok && text[0] != '#' {
			acted = append(acted, decide(text))
		}
	}
	acted.print("deciding on an everyday request")
	plain.print("deciding on a plain question")
}
