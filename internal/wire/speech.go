package wire

import (
	"bytes"
	"slices"

	"qwenaudio/internal/api"
)

// A binary frame from the gateway is an AudioDelta: its turn id, a line feed,
// its response id, a line feed, and then the samples.
var separator = []byte{'\n'}

func encodeSpeech(event api.Event) []byte {
	return slices.Concat([]byte(event.TurnID), separator, []byte(event.ResponseID), separator, event.Audio)
}

func decodeSpeech(frame []byte) (api.Event, bool) {
	fields := bytes.SplitN(frame, separator, 3)
	if len(fields) < 3 {
		return api.Event{}, false
	}
	return api.Event{Type: api.AudioDelta, TurnID: string(fields[0]), ResponseID: string(fields[1]), Audio: fields[2], SampleRate: api.OutputRate}, true
}
