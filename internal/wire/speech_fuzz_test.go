package wire

import (
	"bytes"
	"encoding/json"
	"testing"

	"qwenaudio/internal/api"
)

func FuzzAFrameThatIsReadCanBePassedOn(f *testing.F) {
	f.Add([]byte("turn\nresponse\n\x00\n\x01"))
	f.Add([]byte(`{"type":"connect","voiceEnabled":true,"timeZone":"UTC","settings":{"A":"b"}}`))
	f.Add([]byte(`{"type":"input.message","parts":[{"type":"text","text":"hi"}],"audio":"AAAA","task":{"schedule":{"at":1}}}`))
	f.Fuzz(func(t *testing.T, frame []byte) {
		if event, ok := decodeSpeech(frame); ok && !bytes.Equal(encodeSpeech(event), frame) {
			t.Errorf("speech was read as %+v", event)
		}
		var event, again api.Event
		if json.Unmarshal(frame, &event) != nil {
			return
		}
		_, sent := new(Conn).encode(event)
		err := json.Unmarshal(sent, &again)
		if _, resent := new(Conn).encode(again); err != nil || !bytes.Equal(sent, resent) {
			t.Errorf("%s was passed on as %s (%v)", sent, resent, err)
		}
	})
}
