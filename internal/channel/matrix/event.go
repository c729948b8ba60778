package matrix

import (
	"encoding/json"
	"strings"
	"time"

	"qwenaudio/internal/channel"
)

const (
	memberEvent    = "m.room.member"
	messageEvent   = "m.room.message"
	encryptedEvent = "m.room.encrypted"
)

type event struct {
	Type     string  `json:"type"`
	ID       string  `json:"event_id"`
	Sender   string  `json:"sender"`
	StateKey string  `json:"state_key"`
	At       int64   `json:"origin_server_ts"`
	Content  content `json:"content"`
	Unsigned struct {
		Previous content `json:"prev_content"`
	} `json:"unsigned"`
}

type content struct {
	Type     string `json:"msgtype"`
	Body     string `json:"body"`
	SentAs   string `json:"qwenaudio.id"`
	Relation struct {
		Type    string `json:"rel_type"`
		ReplyTo struct {
			ID string `json:"event_id"`
		} `json:"m.in_reply_to"`
		// InThread marks a ReplyTo that the user did not choose.
		InThread bool `json:"is_falling_back"`
	} `json:"m.relates_to"`

	Membership        string `json:"membership"`
	JoinRule          string `json:"join_rule"`
	HistoryVisibility string `json:"history_visibility"`
}

// UnmarshalJSON passes over a field of the wrong type. Senders write the content, and one odd event must not stop a sync.
func (c *content) UnmarshalJSON(encoded []byte) error {
	type fields content
	_ = json.Unmarshal(encoded, (*fields)(c))
	return nil
}

func (e event) makes(user, membership string) bool {
	return e.Type == memberEvent && e.StateKey == user && e.Content.Membership == membership && e.Unsigned.Previous.Membership != membership
}

// message is what an event means to the assistant, if anything.
func (c *Client) message(room string, e event) (message channel.Message, ok bool) {
	message = channel.Message{Room: room, Ref: e.ID, At: time.UnixMilli(e.At)}
	switch content := e.Content; {
	case e.makes(c.user, "join"):
		message.Kind = channel.Joined
	case e.Sender == c.user && content.SentAs != "":
		message.Kind, message.SentAs = channel.Echoed, content.SentAs
	case !c.listed(e.Sender) || content.Relation.Type == "m.replace":
		return message, false
	case e.Type == encryptedEvent:
		message.Kind = channel.Unreadable
	case e.Type != messageEvent || content.Type == "" || content.Type == "m.notice":
		return message, false // deleted, or another program's, which must not be answered
	case content.Type == "m.text" || content.Type == "m.emote":
		message.Kind, message.Text = channel.Said, content.Body
		if quoted := content.Relation.ReplyTo.ID; quoted != "" && !content.Relation.InThread {
			message.ReplyTo, message.Text = quoted, withoutQuote(content.Body)
		}
	default:
		message.Kind = channel.Unreadable
	}
	return message, true
}

// withoutQuote drops the copy of the quoted message that older programs put before a reply. It is not the user's words.
func withoutQuote(body string) string {
	for strings.HasPrefix(body, ">") {
		_, body, _ = strings.Cut(body, "\n")
	}
	return strings.TrimSpace(body)
}
