package memory

import (
	"regexp"
	"slices"
	"strings"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/textfile"
)

// edited is text after the edit. Every byte outside the edit stays.
func edited(text string, edit api.MemoryEdit) (string, error) {
	addition := strings.TrimRight(plain.Text(plain.Decode([]byte(edit.New))), " \t\n")
	switch {
	case strings.Contains(withoutComments(addition), "<!--") && !strings.Contains(edit.Old, "<!--"):
		return "", refuse(InvalidEdit, "the text opens a comment with <!-- and does not close it, which would hide what follows")
	case strings.TrimSpace(edit.Old) != "":
		return replaced(text, edit.Old, addition, edit.Line)
	case addition == "":
		return "", refuse(InvalidEdit, "there is nothing to add, and nothing to replace")
	}
	return appended(text, strings.TrimSpace(addition)), nil
}

// appended adds bullets to the end, unless the one entry to add is there already.
func appended(text, addition string) string {
	added := textfile.Lines(addition)
	if len(added) == 1 && slices.ContainsFunc(entriesOf(text), func(e api.Entry) bool { return strings.EqualFold(bare(e.Text), bare(addition)) }) {
		return text
	}
	for i, line := range added {
		added[i] = textfile.Chomp(line)
		if bare(line) != "" && bullet(line) == "" && headingLevel(line) == 0 && !strings.ContainsAny(line[:1], " \t<") {
			added[i] = "- " + added[i]
		}
	}
	lines := textfile.Lines(text)
	if len(lines) > 0 {
		if last := lines[len(lines)-1]; strings.TrimSpace(last) != "" && (bullet(last) == "" || bullet(added[0]) == "") {
			lines = append(lines, "")
		}
	}
	return textfile.Join(append(lines, added...), text)
}

// replaced keeps one bullet on the line, and takes the line away if nothing else is left of it.
func replaced(text, old, replacement string, line int) (string, error) {
	start, end, err := locate(text, old, line)
	if err != nil {
		return "", err
	}
	lineStart := strings.LastIndexAny(text[:start], "\r\n") + 1
	head, tail := text[lineStart:start], text[end:]
	rest := tail[:strings.IndexAny(tail+"\n", "\r\n")]
	switch marker := bullet(text[lineStart:end]); {
	case replacement == "" && bare(head+rest) == "":
		tail = strings.TrimPrefix(tail[len(rest):], textfile.LineEnd(tail))
		return textfile.Join(textfile.Lines(text[:lineStart]+tail), text), nil
	case marker == "" || len(head) > len(marker):
	case bullet(replacement) != "":
		head, replacement = marker, replacement[len(bullet(replacement)):]
	case headingLevel(replacement) == 0:
		head = marker
	}
	return text[:lineStart] + head + strings.ReplaceAll(replacement, "\n", textfile.LineEnd(text)) + tail, nil
}

// locate finds the one place outside comments that old means. Among several,
// that is the one on the given line, or else the one that is a whole line.
func locate(text, old string, line int) (start, end int, err error) {
	var lines []string
	for _, part := range textfile.Lines(strings.TrimSpace(strings.ToValidUTF8(old, "\ufffd"))) {
		if part = strings.TrimSpace(part); part != "" {
			lines = append(lines, regexp.QuoteMeta(part))
		}
	}
	// A model quotes its prompt, which has no blank lines.
	pattern, err := regexp.Compile(strings.Join(lines, `[ \t]*[\r\n]\s*`))
	if err != nil {
		return 0, 0, refuse(InvalidEdit, "the text to replace is too long")
	}
	found := pattern.FindAllStringIndex(withoutComments(text), -1)
	if len(found) == 0 && strings.Contains(old, "<!--") {
		found = pattern.FindAllStringIndex(text, -1)
	}
	found = narrowed(found, text, line)
	switch len(found) {
	case 0:
		return 0, 0, refuse(NotFound, "%q is not in the document", plain.Clip(old, 80))
	case 1:
		return found[0][0], found[0][1], nil
	}
	return 0, 0, refuse(Ambiguous, "%q is in the document %d times: quote more of it, or give its line", plain.Clip(old, 80), len(found))
}

func narrowed(found [][]int, text string, line int) [][]int {
	var onLine, whole [][]int
	number, start, next := 0, 0, 0
	for _, written := range textfile.Lines(text) {
		number++
		for ; next < len(found) && found[next][0] < start+len(written); next++ {
			if number == line {
				onLine = append(onLine, found[next])
			}
			if text[found[next][0]:found[next][1]] == strings.TrimSpace(written) {
				whole = append(whole, found[next])
			}
		}
		start += len(written)
	}
	switch {
	case len(onLine) > 0:
		return onLine
	case len(whole) == 1:
		return whole
	}
	return found
}
