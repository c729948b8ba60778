package config

import (
	"cmp"
	"strings"
	"unicode"
)

// An assignment is one KEY=value of a file.
type assignment struct {
	key, value     string
	line, lastLine int
	comment        string // that follows it, with the spaces before
}

// parseDotenv gives each key's last assignment.
func parseDotenv(text string) (assignments map[string]assignment, strayLines []int) {
	all, strayLines := scanDotenv(text)
	assignments = map[string]assignment{}
	for _, found := range all {
		assignments[found.key] = found
	}
	return assignments, strayLines
}

// scanDotenv reads the Node edition's dialect, in which "$" and "\" are literal; the dotenv
// libraries expand both. It also returns the numbers of lines that are neither assignments nor comments.
func scanDotenv(text string) (assignments []assignment, strayLines []int) {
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
			found := assignment{key: words[0], line: number}
			found.value, found.comment, rest = cutValue(text[len(left)+1:])
			number += strings.Count(strings.TrimSuffix(text[:len(text)-len(rest)], "\n"), "\n")
			found.lastLine = number
			assignments = append(assignments, found)
		}
		text = rest
	}
	return assignments, strayLines
}

// cutValue splits the text after an equals sign into the value, its comment and the lines that follow.
func cutValue(text string) (value, comment, rest string) {
	text = strings.TrimLeftFunc(text, func(r rune) bool { return r != '\n' && unicode.IsSpace(r) })
	isQuoted := false
	if text != "" && strings.Contains("\"'`", text[:1]) {
		if inside, after, closed := strings.Cut(text[1:], text[:1]); closed {
			if text[0] == '"' {
				inside = strings.ReplaceAll(inside, `\n`, "\n")
			}
			isQuoted, value, text = true, inside, after
		}
	}
	line, rest, _ := strings.Cut(text, "\n")
	before, remark, remarked := strings.Cut(line, "#")
	if remarked {
		comment = cmp.Or(before[len(strings.TrimRight(before, " \t")):], " ") + "#" + remark
	}
	if !isQuoted {
		value = strings.TrimSpace(before)
	}
	return value, comment, rest
}
