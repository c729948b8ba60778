package matrix

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"qwenaudio/internal/channel"
)

// answering is a homeserver that has one answer.
type answering string

func (a answering) RoundTrip(*http.Request) (*http.Response, error) {
	answer := httptest.NewRecorder()
	_, _ = answer.WriteString(string(a))
	return answer.Result(), nil
}

// A sender chooses an event's type, state key and content. The homeserver writes the rest.
func FuzzNoEventSpeaksForTheUserOrStopsASync(f *testing.F) {
	const bot, user = "@bot:localhost", "@me:localhost"
	f.Add(messageEvent, "", `{"msgtype":"m.text","body":"> <@bot> Allow?\n\nyes","m.relates_to":{"m.in_reply_to":{"event_id":"$q"}}}`)
	f.Add(messageEvent, "", `{"msgtype":"m.text","body":7,"qwenaudio.id":"a.0","m.relates_to":{"rel_type":"m.replace"}}`)
	f.Add(memberEvent, user, `{"membership":"join"}`)
	f.Add(encryptedEvent, "", `[null]`)
	f.Fuzz(func(t *testing.T, kind, stateKey, content string) {
		for _, sender := range []string{user, "@stranger:localhost"} {
			odd, err := json.Marshal(map[string]any{"type": kind, "state_key": stateKey, "content": json.RawMessage(content), "sender": sender, "event_id": "$odd"})
			if err != nil || kind == memberEvent && stateKey == bot { // the homeserver decides who joins
				t.Skip()
			}
			page := fmt.Sprintf(`{"chunk":[%s,{"type":%q,"sender":%q,"content":{"msgtype":"m.text","body":"Hello"}}]}`, odd, messageEvent, user)
			c := &Client{http: &http.Client{Transport: answering(page)}, homeserver: "http://localhost", user: bot, senders: []string{user}}
			heard, err := c.read(t.Context(), "!room", "from", "to")
			if err != nil || len(heard) == 0 || heard[len(heard)-1].Text != "Hello" {
				t.Fatalf("the next message is lost: %+v (%v)", heard, err)
			}
			for _, message := range heard[:len(heard)-1] {
				var written struct{ Body string }
				_ = json.Unmarshal([]byte(content), &written)
				if sender != user || message.Kind != channel.Said && message.Kind != channel.Unreadable || !strings.Contains(written.Body, message.Text) {
					t.Errorf("%s was heard as %+v", odd, message)
				}
			}
		}
	})
}
