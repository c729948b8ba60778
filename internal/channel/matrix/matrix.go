// Package matrix is the Matrix channel, on six calls of the client-server API. It has no end-to-end encryption.
package matrix

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"qwenaudio/config"
	"qwenaudio/internal/channel"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/transport"
)

// Name is the channel's, in health and in the names of its file and conversations.
const Name = "matrix"

// A Client is one account on a homeserver. Only one goroutine may Receive.
type Client struct {
	http              *http.Client
	homeserver, token string
	user              string
	senders           []string
	prefix            string

	connected bool
	invited   map[string]bool // rooms that are still to be joined
}

// Wanted reports whether the user has named a homeserver.
func Wanted(settings config.Values) bool { return settings.Get(config.MatrixHomeserver) != "" }

// New says which setting is missing, if one is. It sends nothing.
func New(settings config.Values) (*Client, error) {
	for _, needed := range []*config.Setting{config.MatrixUser, config.MatrixToken} {
		if settings.Get(needed) == "" {
			return nil, fmt.Errorf("%s is not set", needed.Name)
		}
	}
	c := &Client{
		http: transport.WithoutRedirects(settings.Network().Client()), homeserver: settings.Get(config.MatrixHomeserver), token: settings.Get(config.MatrixToken),
		user: settings.Get(config.MatrixUser), senders: settings.MatrixSenders(), invited: map[string]bool{},
	}
	if len(c.senders) == 0 {
		return nil, fmt.Errorf("nobody would be heard: put your own user id in %s", config.MatrixAllowFrom.Name)
	}
	if slices.Contains(c.senders, c.user) {
		return nil, fmt.Errorf("the assistant needs an account of its own, but %s lists %s", config.MatrixAllowFrom.Name, c.user)
	}
	if prefix := plain.Line(settings.Get(config.MatrixPrefix)); prefix != "" {
		c.prefix = plain.Clip(prefix, 100) + " "
	}
	return c, nil
}

// Account is the assistant's user id.
func (c *Client) Account() string { return c.user }

func (c *Client) listed(user string) bool { return slices.Contains(c.senders, user) }

func roomPath(room, rest string) string { return "/rooms/" + url.PathEscape(room) + rest }

// Send gives the text no HTML form, and its empty list of mentions keeps a name or "@room" in it from calling anyone.
func (c *Client) Send(ctx context.Context, room, id, text string) error {
	message := struct {
		Type     string   `json:"msgtype"`
		Body     string   `json:"body"`
		Mentions struct{} `json:"m.mentions"`
		// A homeserver forgets a transaction id after a day, so the message has it too.
		SentAs string `json:"qwenaudio.id"`
	}{Type: "m.text", Body: c.prefix + text, SentAs: id}
	err := c.call(ctx, http.MethodPut, roomPath(room, "/send/m.room.message/"+url.PathEscape(id)), message, &struct{}{})
	if isRefusal(err) {
		return fmt.Errorf("%w: %w", channel.ErrRefused, err)
	}
	return err
}

// Check asks the homeserver each time: what a sync said may be out of date.
func (c *Client) Check(ctx context.Context, room string) error {
	var state []event
	if err := c.call(ctx, http.MethodGet, roomPath(room, "/state"), nil, &state); isRefusal(err) || errors.Is(err, errTooLarge) {
		return channel.ErrNotPrivate
	} else if err != nil {
		return err
	}
	attended, exposed := false, false
	for _, e := range state {
		switch content := e.Content; e.Type {
		case "m.room.encryption":
			return channel.ErrEncrypted
		case "m.room.history_visibility":
			exposed = exposed || content.HistoryVisibility == "world_readable"
		case "m.room.join_rules":
			exposed = exposed || content.JoinRule != "invite" && content.JoinRule != "knock"
		case memberEvent:
			inside := content.Membership == "join" || content.Membership == "invite"
			exposed = exposed || inside && e.StateKey != c.user && !c.listed(e.StateKey)
			attended = attended || content.Membership == "join" && c.listed(e.StateKey)
		}
	}
	if exposed || !attended {
		return channel.ErrNotPrivate
	}
	return nil
}
