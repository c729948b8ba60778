package attach

import (
	"fmt"
	"strings"

	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
)

// excerptBytes is how much of a message's quotes a voice reads. It leaves a small model room for the conversation.
const excerptBytes = 6000

// Excerpt is what a voice reads of one of a message's quotes, of which there are count: all of it, or its two ends.
func Excerpt(text string, count int) string {
	half := excerptBytes / count / 2
	if len(text) > 2*half {
		head, tail := text[:half], text[len(text)-half:]
		if end := strings.LastIndexByte(head, '\n'); end > half/2 {
			head = head[:end]
		}
		if start := strings.IndexByte(tail, '\n'); start < half/2 {
			tail = tail[start+1:]
		}
		text = fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", head, len(text)-len(head)-len(tail), tail)
	}
	return strings.Trim(plain.Text(strings.ToValidUTF8(text, "")), "\n")
}

// Describe says in the user's language what the quote is, in a message that has count of them.
func (q Quote) Describe(count int) string {
	parts := []string{"@" + string(q.Source)}
	if q.From != "" {
		parts = append(parts, q.From)
	}
	if lines := strings.Count(strings.TrimSuffix(q.Text, "\n"), "\n") + 1; lines > 1 {
		parts = append(parts, lang.Sprintf("%d lines", lines))
	}
	if len(q.Text) > excerptBytes/count {
		parts = append(parts, lang.Sprintf("the voice reads %d of %d kB", excerptBytes/count/1000, (len(q.Text)+999)/1000))
	}
	return strings.Join(parts, " · ")
}

// Preview is the quote's lines, or if they are more than most, those at its two ends.
func (q Quote) Preview(most int) []string {
	lines := strings.Split(strings.ReplaceAll(Excerpt(q.Text, 1), "\t", "    "), "\n")
	switch {
	case len(lines) <= most:
		return lines
	case most < 3:
		return lines[:most]
	}
	head := (most - 1) / 2
	return append(append(lines[:head:head], "…"), lines[len(lines)-(most-1-head):]...)
}
