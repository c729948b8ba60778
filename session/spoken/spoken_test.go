package spoken

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// readOut streams markdown in chunks of size runes, and takes each word as soon as it is offered.
func readOut(markdown string, size int) string {
	var script Script
	var said string
	take := func() {
		pending := script.Pending()
		said += pending
		script.Take(len(pending))
	}
	for chunk := range slices.Chunk([]rune(markdown), size) {
		script.Write(string(chunk))
		take()
	}
	script.EndLine()
	take()
	return strings.Join(strings.Fields(said), " ")
}

func TestOnlyProseIsSpokenHoweverTheStreamIsSplit(t *testing.T) {
	for markdown, want := range map[string]string{
		"It is **very** *easy* to ~~do~~.":                           "It is very easy to do.",
		"Run this:\n```sh\nrm -rf /\n\n```\nThen wait.":              "Run this: Then wait.",
		"Try:\n~~~\n```\nsecret\n~~~\nDone.":                         "Try: Done.",
		"Like so:\n\n    x := 1\n    y := 2\n\nDone.":                "Like so: Done.",
		"1. Build:\n   ```\n   make\n   ```\n2. Test it":             "Build: Test it",
		"Sizes:\n\n| Name | Size |\n|---|--:|\n| a | 1 |\n\nSmall.":  "Sizes: Small.",
		"See [the Go blog](https://go.dev/blog/a_(b)) for more.":     "See the Go blog for more.",
		"It is at https://go.dev/doc?x=1, I think.":                  "It is at, I think.",
		"Visit <https://go.dev> or go.dev/doc today.":                "Visit or today.",
		"It came out in August [1]. It is fast [2][3].":              "It came out in August. It is fast.",
		"Use `grep` or `git log --all -S x` to find it.":             "Use grep or to find it.",
		"# Title\n> quoted words\n- one thing\n- [x] another\n---\n": "Title quoted words one thing another",
		"Look ![a cat](cat.png) here 😀 now<br>.":                     "Look here now.",
		"2 * 3 is 6, and 1 < 2 at 20°.":                              "2 × 3 is 6, and 1 < 2 at 20°.",
		"When i<n, it goes on. When i>n it stops — that’s it.":       "When i<n, it goes on. When i>n it stops — that’s it.",
		"So 2*3 is `6.0`, in the range [0, 9].":                      "So 2×3 is 6.0, in the range 0, 9.",
		"42. That is P(A | B) in Node.js/Deno.":                      "42. That is P(A B) in Node.js/Deno.",
		"- Clean:\n\n      rm -rf build\n\n  Then **go** on.":        "Clean: Then go on.",
		"Land|City\n-|-\nSpain|Madrid\n\nDone.":                      "Land City Done.",
		`Use <a href="x y">this one</a> now.`:                        "Use this one now.",
		"答案是**巴黎**【1】，见https://a.cn/x。再见":                            "答案是巴黎，见。再见",
		"An array [like this] is fine.":                              "An array like this is fine.",
	} {
		for _, size := range []int{1, 2, 3, 5, 8, 1000} {
			if got := readOut(markdown, size); got != want {
				t.Errorf("%q in chunks of %d: said %q, want %q", markdown, size, got, want)
				break
			}
		}
	}
}

func FuzzAnyAnswerCanBeRead(f *testing.F) {
	f.Add("如果a<b，c>d，那么 [x](y `z\n1. **好**|", 1)
	f.Fuzz(func(t *testing.T, markdown string, size int) {
		said := readOut(markdown, max(size, 1))
		if !utf8.ValidString(said) {
			t.Errorf("said %q", said)
		}
		for _, end := range []int{Opening(said, true), Next(said, 30, true)} {
			if !utf8.ValidString(said[:end]) {
				t.Errorf("%q is cut at %d", said, end)
			}
		}
	})
}

func TestOpening(t *testing.T) {
	for text, want := range map[string]string{
		"The capital of":                     "",
		"The capital of France is Paris.":    "The capital of France",
		"Sure, I can":                        "Sure,",
		"Photosynthesis is how":              "Photosynthesis",
		"Dr. J. Watson of the Army wrote it": "Dr. J. Watson of the Army",
		"Pi is 3.14 or so":                   "Pi is 3.14",
		"法国的首都":                              "",
		"好的，法国的首都":                           "好的，",
	} {
		if got := text[:Opening(text, false)]; got != want {
			t.Errorf("Opening(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestNext(t *testing.T) {
	const long = "It lies on the river Seine, in the north of the country, and has been the capital for centuries. More"
	for _, test := range []struct {
		text  string
		room  int
		hurry bool
		want  string
	}{
		{long, 200, false, strings.TrimSuffix(long, " More")},
		{long, 50, false, "It lies on the river Seine, in the north of the country,"},
		{long, 30, false, "It lies on the river Seine,"},
		{"It lies on the river in the", 200, false, ""},
		{"It lies on the river in the", 200, true, "It lies on the river"},
		{"is", 200, true, ""},
		{strings.Repeat("word ", 100), 1000, false, strings.TrimSpace(strings.Repeat("word ", 55))},
	} {
		if got := test.text[:Next(test.text, test.room, test.hurry)]; got != test.want {
			t.Errorf("Next(%q, %d, %v) = %q, want %q", test.text, test.room, test.hurry, got, test.want)
		}
	}
}
