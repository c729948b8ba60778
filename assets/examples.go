package assets

import (
	"iter"
	"os"
	"slices"
	"strings"
)

// Examples gives the kind and the text of each request that intents/LANGUAGE/examples.txt stands for.
func Examples(language string) iter.Seq2[string, string] {
	return func(yield func(kind, text string) bool) {
		kind, fillings := "", map[string][]string{}
		for line := range strings.SplitSeq(Intents(language, "examples"), "\n") {
			switch {
			case line == "" || line[0] == '#':
			case line[0] == '[':
				kind = strings.Trim(line, "[]")
			case kind == "":
				name, all, _ := strings.Cut(line[1:], "} ")
				fillings[name] = strings.Split(all, " | ")
			default:
				for form := range strings.SplitSeq(line, " | ") {
					for _, text := range filled(form, fillings) {
						if !yield(kind, text) {
							return
						}
					}
				}
			}
		}
	}
}

// filled gives the examples that a form stands for, and moves each filling that it uses to the back.
func filled(form string, fillings map[string][]string) (texts []string) {
	const times = 3
	for range times {
		texts = append(texts, os.Expand(strings.ReplaceAll(form, "{", "${"), func(name string) string {
			next := fillings[name][0]
			fillings[name] = append(fillings[name][1:], next)
			return next
		}))
	}
	return slices.Compact(texts)
}
