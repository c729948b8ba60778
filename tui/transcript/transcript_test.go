package transcript

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"qwenaudio/assets"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
)

func newTranscript() *Transcript {
	return New(theme.New(), assets.Words[assets.Text]("", "en"))
}

func view(t *Transcript) string {
	lines := t.View(60, 100)
	for i, line := range lines {
		lines[i] = strings.TrimRight(ansi.Strip(line), " ")
	}
	return strings.Join(lines, "\n")
}

func TestOldEntriesGiveUpTheirLinesAndAreDrawnAgain(t *testing.T) {
	transcript := newTranscript()
	for turn := range 2 * keptDrawn {
		transcript.Final(strconv.Itoa(turn), api.User, "Question "+strconv.Itoa(turn))
		transcript.View(60, 4)
	}
	if slices.ContainsFunc(transcript.entries[:keptDrawn], func(e *entry) bool { return e.lines != nil }) {
		t.Error("an entry far out of view has kept its lines")
	}
	if transcript.Top(); !strings.Contains(view(transcript), "Question 0\n") {
		t.Errorf("the top shows %s", view(transcript))
	}
}

func TestEntitiesDoNotBecomeControlCharacters(t *testing.T) {
	styling := regexp.MustCompile(`\x1b\[([0134]|38;[25];[0-9;]+|;)*m|\x1b\]8;[^\x1b\a]*\a`)
	for _, source := range []string{
		"&#27;[8m", "&#27[2J", "&#x1B;[2J", "&#0000027;[2J", "&#7; &#13; &#8; &#x202e;", "`&#27;[2J`", "<p>&#27;[2J</p>",
		"![&*#27;*&#91;2J](x)", "&amp;#27;[2J", "<p>&amp;#27;[2J</p>", "[a](http://x/&#27;[2J)", "| &#27;[2J |\n|-|\n| &#7; |",
	} {
		transcript := newTranscript()
		transcript.Final("1", api.Assistant, source)
		if got := styling.ReplaceAllString(strings.Join(transcript.View(60, 100), "\n"), ""); got != plain.Text(got) {
			t.Errorf("%q is drawn as %q", source, got)
		}
	}
}

func TestHarmlessAmpersandsSurvive(t *testing.T) {
	transcript := newTranscript()
	transcript.Final("1", api.Assistant, "R&D &amp; caf&#233;\n\n```sh\na && echo '&#27;'\n```")
	if got := view(transcript); !strings.Contains(got, "R&D & café") || !strings.Contains(got, "a && echo '&#27;'") {
		t.Errorf("drawn as:\n%s", got)
	}
}

func TestAStreamedAnswerDoesNotJumpWhenItEnds(t *testing.T) {
	const answer = "# Title\n\nFirst paragraph.\n\n```go\na := 1\n\nb := 2\n```\n\nSteps:\n\n1. one\n\n2. two\n\n> quoted\n\nThe end."
	transcript := newTranscript()
	for _, r := range answer {
		transcript.Draft("1", api.Assistant, string(r), false)
		view(transcript)
	}
	streamed := view(transcript)
	transcript.Final("1", api.Assistant, answer)
	if final := view(transcript); streamed != final {
		t.Errorf("streamed:\n%s\nfinal:\n%s", streamed, final)
	}
}

func TestHugeAndHostileAnswersAreShownToTheEnd(t *testing.T) {
	for _, start := range []string{
		strings.Repeat("word ", 20_000), strings.Repeat("A **short** paragraph.\n\n", 2000), "```\n" + strings.Repeat("code\n", 20_000),
		strings.Repeat(">", 5000), strings.Repeat("- ", 5000), strings.Repeat("[", 5000), strings.Repeat("长", 30_000),
	} {
		transcript := newTranscript()
		transcript.Final("1", api.Assistant, start+" END")
		if !strings.HasSuffix(view(transcript), "END") {
			t.Errorf("the end of %.20q… is not shown", start)
		}
	}
}

func TestWordsRecognisedLateGoAboveTheirAnswer(t *testing.T) {
	transcript := newTranscript()
	transcript.Draft("1", api.Assistant, "Noon.", false)
	transcript.Final("1", api.User, "The time?")
	if got := view(transcript); got != "you   The time?\n\nqwen  Noon." {
		t.Errorf("drawn as:\n%s", got)
	}
}

func TestAngleBracketsAreText(t *testing.T) {
	transcript := newTranscript()
	transcript.Final("1", api.Assistant, "A List<String> or `Set<T>` while i<n.")
	if got := view(transcript); !strings.Contains(got, "A List<String> or Set<T> while i<n.") {
		t.Errorf("drawn as:\n%s", got)
	}
}
