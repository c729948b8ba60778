package eval

import (
	"os"
	"slices"
	"strings"
	"testing"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/vocabulary"
)

// TestReportNames measures what a full list of names does for the requests that have one, and to those that have none.
func TestReportNames(t *testing.T) {
	if !*spoken {
		t.Skip("it needs -spoken")
	}
	content, err := os.ReadFile("testdata/names.txt")
	must(t, err)
	var texts, names []string
	for line := range strings.Lines(string(content)) {
		if text, name, _ := strings.Cut(strings.TrimSpace(line), " | "); text[0] != '#' {
			texts, names = append(texts, text), append(names, name)
		}
	}
	project := vocabulary.NewProject(testkit.Path())
	testkit.Eventually(t, "this project's names", func() bool { return project.Names() != nil })
	english, _ := byLanguage(readSamples(t, "testdata/tuning.txt"))
	plain := typed(english[:2*len(texts)])
	named, unnamed := piper.recordings(t, texts), piper.recordings(t, plain)
	for _, given := range [][]string{nil, vocabulary.Merge(names, project.Names())} {
		var right, whole share
		for i, heard := range recognised(t, named, given...) {
			right.add(strings.Contains(spaced(heard), spaced(names[i%len(names)])))
		}
		for i, heard := range recognised(t, unnamed, given...) {
			whole.add(slices.Equal(words(heard), words(plain[i%len(plain)])))
		}
		t.Logf("given %d names: name heard %v, other requests heard word for word %v", len(given), right, whole)
	}
}

func spaced(text string) string { return " " + strings.Join(words(text), " ") + " " }
