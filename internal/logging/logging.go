// Package logging writes rotated JSON Lines. Callers log ids, timings and
// errors, never what was said; secrets are blanked here.
package logging

import (
	"bytes"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// Options say where logs go and how much is kept.
type Options struct {
	Dir      string // empty writes no file
	Level    string
	MaxBytes int
	MaxFiles int       // the live file included
	Console  io.Writer // gets the same lines; may be nil
	Secrets  []string  // values that must never be written
}

var levels = map[string]slog.Level{
	"trace": slog.LevelDebug, "debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn,
	"error": slog.LevelError, "fatal": slog.LevelError + 4, "silent": slog.LevelError + 8,
}

// New returns the logger of one component, which writes COMPONENT.log. A record's message is its dotted event name.
func New(component string, options Options) *slog.Logger {
	format := &slog.HandlerOptions{Level: levels[options.Level], ReplaceAttr: options.rewrite}
	var handlers []slog.Handler
	if options.Dir != "" {
		file := &rotatingFile{path: filepath.Join(options.Dir, component+".log"), maxBytes: options.MaxBytes, maxFiles: options.MaxFiles}
		handlers = append(handlers, slog.NewJSONHandler(file, format).WithAttrs([]slog.Attr{
			slog.String("schema", "qwaudio.log/v1"), slog.String("component", component), slog.Int("pid", os.Getpid()),
		}))
	}
	if options.Console != nil {
		handlers = append(handlers, slog.NewTextHandler(options.Console, format))
	}
	return slog.New(slog.NewMultiHandler(handlers...))
}

func (o Options) rewrite(_ []string, attr slog.Attr) slog.Attr {
	switch attr.Key {
	case slog.TimeKey:
		return slog.String("time", attr.Value.Time().UTC().Format("2006-01-02T15:04:05.000Z"))
	case slog.LevelKey:
		return slog.String("level", strings.ToLower(attr.Value.String()))
	case slog.MessageKey:
		return slog.Attr{Key: "event", Value: attr.Value}
	}
	if kind := attr.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
		return slog.String(attr.Key, o.redact(attr.Value.String()))
	}
	return attr
}

var secretShapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(\b(?:bearer|basic) )[\w.~+/=-]{8,}|\b(?:sk-|hf_)[\w-]{8,}|([?&][\w-]*(?:key|token|secret|password|signature|credential)=)[^&\s"]+|(://)[^/@\s]+(@)`)
})

func (o Options) redact(text string) string {
	for _, secret := range o.Secrets {
		text = strings.ReplaceAll(text, secret, "[REDACTED]")
	}
	return secretShapes().ReplaceAllString(text, "${1}${2}${3}[REDACTED]${4}")
}

// Lines returns a writer that logs each line of another program's output as a debug event.
func Lines(log *slog.Logger, event string) io.Writer { return lineWriter{log, event} }

type lineWriter struct {
	log   *slog.Logger
	event string
}

func (w lineWriter) Write(output []byte) (int, error) {
	for line := range bytes.Lines(output) {
		if line = bytes.TrimSpace(line); len(line) > 0 {
			w.log.Debug(w.event, "message", string(line))
		}
	}
	return len(output), nil
}
