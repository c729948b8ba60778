// Package plain turns outside bytes and strings into harmless text.
package plain

import (
	"bytes"
	"strings"
	"unicode"

	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads a text file as editors save it: UTF-8, or UTF-16 with a byte
// order mark, with any line ends. Bytes that are neither become U+FFFD.
func Decode(content []byte) string {
	decoded, _, _ := transform.Bytes(xunicode.BOMOverride(xunicode.UTF8.NewDecoder()), content)
	if bytes.IndexByte(decoded, '\r') < 0 { // the replacer is slow on megabytes
		return string(decoded)
	}
	return lineEnds.Replace(string(decoded))
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Text drops every character that a terminal would obey, and keeps line feeds
// and tabs. It holds no state, so a sequence split over chunks is as dead as a whole one.
func Text(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) || reordersText(r) {
			return -1
		}
		return r
	}, s)
}

// Line is Text on one line.
func Line(s string) string {
	return strings.Join(strings.Fields(Text(s)), " ")
}

// reordersText reports the bidirectional overrides, which can disguise a command or link.
func reordersText(r rune) bool {
	return r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
}

// Clip cuts s to at most limit characters, the last of which is then an ellipsis.
func Clip(s string, limit int) string {
	count, end := 0, 0
	for at := range s {
		if count++; count == limit {
			end = at
		} else if count > limit {
			return s[:end] + "…"
		}
	}
	return s
}
