// Package lang puts the program's English into the user's language, at the last moment before it is shown.
// The source keeps its English formats, and assets/text/messages maps each line of them to its translation.
// What is stored, logged, sent as JSON or told to a model never passes through here.
package lang

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"qwenaudio/assets"
)

var (
	inChinese atomic.Bool
	chinese   = sync.OnceValue(load)
)

func load() *catalog { return newCatalog(*assets.Words[map[string]string]("messages", "zh")) }

// Use sets the language of this process, which until then is English.
func Use(locale string) { inChinese.Store(assets.IsChinese(locale)) }

// Text translates finished text of ours, such as an error with its causes. What it does not know stays as it is.
func Text(text string) string {
	if !inChinese.Load() {
		return text
	}
	return toChinese(text)
}

// In is Text for the gateway, whose users each have a locale of their own.
func In(locale, text string) string {
	if !assets.IsChinese(locale) {
		return text
	}
	return toChinese(text)
}

func toChinese(text string) string {
	return byLine(text, func(line string) string { return chinese().translate(line, 0) })
}

// Sprintf translates the format, and leaves the arguments as they are.
func Sprintf(format string, args ...any) string {
	if !inChinese.Load() {
		return fmt.Sprintf(format, args...)
	}
	return fmt.Sprintf(byLine(format, chinese().lookUp), args...)
}

// Fprintf writes what Sprintf gives.
func Fprintf(to io.Writer, format string, args ...any) {
	_, _ = io.WriteString(to, Sprintf(format, args...))
}

// Printf is Fprintf to standard output.
func Printf(format string, args ...any) { Fprintf(os.Stdout, format, args...) }

// byLine changes each line, and keeps the space around it.
func byLine(text string, change func(string) string) string {
	var changed strings.Builder
	for line := range strings.Lines(text) {
		if words := strings.TrimSpace(line); words != "" {
			line = strings.Replace(line, words, change(words), 1)
		}
		changed.WriteString(line)
	}
	return changed.String()
}
