package memory

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/textfile"
)

var bulletPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[ \t]*(?:[-*+]|\d{1,3}[.)])(?:[\t\p{Zs}]+|$)`) })

// bullet is the list marker that opens line, with the space around it.
func bullet(line string) string { return bulletPattern().FindString(line) }

// bare is what an entry says, without its bullet and on one line.
func bare(entry string) string { return plain.Line(plain.Decode([]byte(entry[len(bullet(entry)):]))) }

// withoutComments blanks the comments, and keeps every offset.
func withoutComments(text string) string {
	return comments().ReplaceAllStringFunc(text, func(comment string) string {
		blank := []byte(comment)
		for i, b := range blank {
			if b != '\r' && b != '\n' {
				blank[i] = ' '
			}
		}
		return string(blank)
	})
}

// entriesOf takes each bullet, with the indented lines that continue it, and each other line of prose.
func entriesOf(text string) []api.Entry {
	entries, heading, continues := []api.Entry{}, "", false
	written := textfile.Lines(text)
	for i, line := range textfile.Lines(withoutComments(text)) {
		line = strings.TrimRightFunc(line, unicode.IsSpace)
		switch level := headingLevel(line); {
		case level > 0:
			if heading, continues = strings.TrimSpace(line[level:]), false; titles[line] {
				heading = ""
			}
		case bare(line) == "":
			continues = false
		case continues && bullet(line) == "" && strings.TrimLeft(line, " \t") != line:
			entries[len(entries)-1].Text += "\n" + written[i][:len(line)]
		default:
			entries = append(entries, api.Entry{Text: written[i][:len(line)], Line: i + 1, Heading: heading})
			continues = bullet(line) != ""
		}
	}
	return entries
}

// canonical is the text as the Node edition measures and hashes it.
func canonical(text string) string { return strings.TrimSpace(textfile.Unix(text)) }

func size(text string) int { return utf8.RuneCountInString(canonical(text)) }

// Revision names a state of a document, as the Node edition does.
func Revision(text string) string { return digest(canonical(text), 16) }

func digest(text string, digits int) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])[:digits]
}

// mentions reports whether text holds phrase in any case, and not inside a longer word.
func mentions(text, phrase string) bool {
	text, phrase = strings.ToLower(plain.Line(text)), strings.ToLower(plain.Line(phrase))
	first, _ := utf8.DecodeRuneInString(phrase)
	last, _ := utf8.DecodeLastRuneInString(phrase)
	for from := 0; phrase != ""; from++ {
		at := strings.Index(text[from:], phrase)
		if at < 0 {
			break
		}
		from += at
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(phrase):])
		if !sameWord(before, first) && !sameWord(last, after) {
			return true
		}
	}
	return false
}

func sameWord(a, b rune) bool { return spacedLetter(a) && spacedLetter(b) }

// spacedLetter is false for Chinese, which has no spaces to tell its words apart.
func spacedLetter(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !unicode.Is(unicode.Han, r)
}
