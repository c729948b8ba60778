package speech

import (
	"bytes"
	"io"
	"slices"
)

// A nativeLog passes on what the worker prints. The log must hold no speech, so
// complaints about a phrase, which quote it, are cut down to where they came from.
type nativeLog struct {
	to      io.Writer // may be nil
	partial []byte
}

func (l *nativeLog) Write(p []byte) (int, error) {
	l.partial = append(l.partial, p...)
	for {
		line, rest, whole := bytes.Cut(l.partial, []byte("\n"))
		if !whole {
			return len(p), nil
		}
		if origin, _, _ := bytes.Cut(line, []byte(" ")); handlesText(origin) {
			line = origin
		}
		if l.to != nil && len(line) > 0 {
			_, _ = l.to.Write(append(bytes.Clone(line), '\n')) // a full disk must not stop the worker
		}
		l.partial = rest
	}
}

// handlesText reports whether origin, which sherpa-onnx writes as file:function:line, sees the text to be spoken.
func handlesText(origin []byte) bool {
	_, function, _ := bytes.Cut(origin, []byte(":"))
	return bytes.Contains(origin, []byte("sherpa-onnx/")) &&
		slices.ContainsFunc([]string{"Generate", "Convert", "PiperPhonemes"}, func(prefix string) bool {
			return bytes.HasPrefix(function, []byte(prefix))
		})
}
