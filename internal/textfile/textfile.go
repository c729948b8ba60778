// Package textfile changes text files that people edit too, and keeps their encoding and line ends.
package textfile

import (
	"bytes"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"qwenaudio/internal/safefile"
)

// MaxBytes is the size of the largest file that is read.
const MaxBytes = 1 << 20

// Decode keeps the line ends, and returns the encoding that gives back exactly these bytes.
func Decode(path string, content []byte) (string, encoding.Encoding, error) {
	for _, candidate := range []encoding.Encoding{
		unicode.UTF8BOM, unicode.UTF8, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		text, _ := candidate.NewDecoder().Bytes(content)
		again, _ := candidate.NewEncoder().Bytes(text)
		if bytes.Equal(again, content) && !bytes.ContainsRune(text, 0) {
			return string(text), candidate, nil
		}
	}
	return "", nil, fmt.Errorf("%s cannot be read as text, so it is left alone: save it as UTF-8", path)
}

// Read is empty for a missing file, and fails for one that is not text.
func Read(path string) (string, error) {
	content, err := safefile.Read(path, MaxBytes)
	if err != nil {
		return "", err
	}
	text, _, err := Decode(path, content)
	return text, err
}

// Update is safefile.Update for text. It may call change more than once.
func Update(path string, change func(text string) (string, error)) error {
	return safefile.Update(path, MaxBytes, func(content []byte) ([]byte, error) {
		text, encoded, err := Decode(path, content)
		if err == nil {
			text, err = change(text)
		}
		if err != nil {
			return nil, err
		}
		return encoded.NewEncoder().Bytes([]byte(text))
	})
}

// LineEnd is how the first line of text ends.
func LineEnd(text string) string {
	switch at := strings.IndexAny(text, "\r\n"); {
	case at < 0:
		return "\n"
	case strings.HasPrefix(text[at:], "\r\n"):
		return "\r\n"
	default:
		return text[at : at+1]
	}
}

// Lines keeps each line's own end.
func Lines(text string) (lines []string) {
	for text != "" {
		end := len(text)
		if at := strings.IndexAny(text, "\r\n"); at >= 0 {
			end = at + len(LineEnd(text[at:]))
		}
		lines, text = append(lines, text[:end]), text[end:]
	}
	return lines
}

// Chomp takes off a line's end.
func Chomp(line string) string { return strings.TrimRight(line, "\r\n") }

// Join ends new lines as like's are ended, and leaves the last one open if like does.
func Join(lines []string, like string) string {
	var text strings.Builder
	end, open := LineEnd(like), Chomp(like) == like && like != ""
	for i, line := range lines {
		if open && i == len(lines)-1 {
			line = Chomp(line)
		} else if Chomp(line) == line {
			line += end
		}
		text.WriteString(line)
	}
	return text.String()
}

// Unix has every line end in a line feed.
func Unix(text string) string {
	if strings.HasSuffix(text, "\n") && !strings.Contains(text, "\r") {
		return text
	}
	var lines strings.Builder
	for _, line := range Lines(text) {
		lines.WriteString(Chomp(line))
		lines.WriteByte('\n')
	}
	return lines.String()
}
