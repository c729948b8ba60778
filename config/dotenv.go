package config

import (
	"strings"
	"unicode"
)

// An assignment is one KEY=value of a file.
type assignment struct {
	value string
	line  int
}

// parseDotenv reads the Node edition's dialect, in which "$" and "\" are
// literal; the dotenv libraries expand both. The last assignment of a key wins.
// It also returns the numbers of lines that are neither assignments nor comments.
func parseDotenv(text string) (assignments map[string]assignment, strayLines []int) {
	assignments = map[string]assignment{}
	for number := 1; text != ""; number++ {
		line, rest, _ := strings.Cut(text, "\n")
		left, _, assigns := strings.Cut(line, "=")
		words := strings.Fields(left)
		if len(words) == 2 && words[0] == "export" {
			words = words[1:]
		}
		switch trimmed := strings.TrimSpace(line); {
		case trimmed == "" || trimmed[0] == '#':
		case !assigns || len(words) != 1:
			strayLines = append(strayLines, number)
		default:
			var value string
			value, rest = cutValue(text[len(left)+1:])
			assignments[words[0]] = assignment{value, number}
			number += strings.Count(strings.TrimSuffix(text[:len(text)-len(rest)], "\n"), "\n")
		}
		text = rest
	}
	return assignments, strayLines
}

// cutValue splits the text after an equals sign into the value and the lines that follow it.
func cutValue(text string) (value, rest string) {
	text = strings.TrimLeftFunc(text, func(r rune) bool { return r != '\n' && unicode.IsSpace(r) })
	if text != "" && strings.Contains("\"'`", text[:1]) {
		if quoted, after, closed := strings.Cut(text[1:], text[:1]); closed {
			if text[0] == '"' {
				quoted = strings.ReplaceAll(quoted, `\n`, "\n")
			}
			_, rest, _ = strings.Cut(after, "\n")
			return quoted, rest
		}
	}
	value, rest, _ = strings.Cut(text, "\n")
	value, _, _ = strings.Cut(value, "#")
	return strings.TrimSpace(value), rest
}
