package spoken

import "strings"

const (
	// Lengths of a gist: an opening such as "Done." or a heading tells too little alone.
	leastGist, mostGist = 15, 240
	// gistSource bounds the work on a long text.
	gistSource = 16 << 10
)

// Gist is the first sentence of a Markdown text that can be spoken; empty if it has none.
func Gist(markdown string) string {
	var script Script
	script.Write(strings.ToValidUTF8(markdown[:min(len(markdown), gistSource)], ""))
	script.EndLine()
	gist := ""
	for Length(gist) < leastGist && script.Pending() != "" {
		end := Next(script.Pending(), mostGist, false)
		if end == 0 {
			end = len(script.Pending())
		}
		gist = strings.TrimSpace(gist + " " + strings.TrimSpace(script.Pending()[:end]))
		script.Take(end)
	}
	return gist
}
