package memory

import (
	"bytes"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"qwenaudio/internal/safefile"
)

// decode keeps the line ends, and returns the encoding that gives back exactly these bytes.
func decode(path string, content []byte) (string, encoding.Encoding, error) {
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

func readText(path string) (string, error) {
	content, err := safefile.Read(path, maxFileBytes)
	if err != nil {
		return "", err
	}
	text, _, err := decode(path, content)
	return text, err
}

// updateText may call change more than once.
func updateText(path string, change func(text string) (string, error)) error {
	return safefile.Update(path, maxFileBytes, func(content []byte) ([]byte, error) {
		text, encoded, err := decode(path, content)
		if err == nil {
			text, err = change(text)
		}
		if err != nil {
			return nil, err
		}
		return encoded.NewEncoder().Bytes([]byte(text))
	})
}

// lineEnd is how the first line of text ends.
func lineEnd(text string) string {
	switch at := strings.IndexAny(text, "\r\n"); {
	case at < 0:
		return "\n"
	case strings.HasPrefix(text[at:], "\r\n"):
		return "\r\n"
	default:
		return text[at : at+1]
	}
}

// splitLines keeps each line's own end.
func splitLines(text string) (lines []string) {
	for text != "" {
		end := len(text)
		if at := strings.IndexAny(text, "\r\n"); at >= 0 {
			end = at + len(lineEnd(text[at:]))
		}
		lines, text = append(lines, text[:end]), text[end:]
	}
	return lines
}

func chomp(line string) string { return strings.TrimRight(line, "\r\n") }

// joinLines ends new lines as like's are ended, and leaves the last one open if like does.
func joinLines(lines []string, like string) string {
	var text strings.Builder
	end, open := lineEnd(like), chomp(like) == like && like != ""
	for i, line := range lines {
		if open && i == len(lines)-1 {
			line = chomp(line)
		} else if chomp(line) == line {
			line += end
		}
		text.WriteString(line)
	}
	return text.String()
}

// unix has every line end in a line feed.
func unix(text string) string {
	var lines strings.Builder
	for _, line := range splitLines(text) {
		lines.WriteString(chomp(line))
		lines.WriteByte('\n')
	}
	return lines.String()
}
