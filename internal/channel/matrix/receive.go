package matrix

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/channel"
)

// syncFilter asks only which rooms have changed. Their events are then read between the two positions, so a timeline has no gaps to miss.
const syncFilter = `{"presence":{"types":[]},"account_data":{"types":[]},` +
	`"room":{"timeline":{"limit":1},"state":{"types":[]},"ephemeral":{"types":[]},"account_data":{"types":[]}}}`

const pageSize = 100

type syncAnswer struct {
	Next  string `json:"next_batch"`
	Rooms struct {
		Join   map[string]struct{} `json:"join"`
		Invite map[string]struct {
			State struct {
				Events []json.RawMessage `json:"events"`
			} `json:"invite_state"`
		} `json:"invite"`
	} `json:"rooms"`
}

// Receive also accepts the invitations of listed senders.
func (c *Client) Receive(ctx context.Context, position string) (messages []channel.Message, next string, err error) {
	defer func() { c.connected = err == nil }()
	wait := longPoll
	if !c.connected || position == "" {
		present, err := c.connect(ctx)
		if err != nil {
			return nil, "", err
		}
		if wait = 0; position == "" {
			position = present
		}
	}
	changed, err := c.sync(ctx, position, wait)
	if err != nil {
		return nil, "", err
	}
	rooms := slices.Concat(slices.Collect(maps.Keys(changed.Rooms.Join)), c.accept(ctx))
	slices.Sort(rooms)
	for _, room := range slices.Compact(rooms) {
		heard, err := c.read(ctx, room, position, changed.Next)
		if err != nil {
			return nil, "", err
		}
		messages = append(messages, heard...)
	}
	return messages, changed.Next, nil
}

// connect returns the present position. It sees every open invitation, also from a sender who was not yet listed when it came.
func (c *Client) connect(ctx context.Context) (string, error) {
	var owner struct {
		User string `json:"user_id"`
	}
	if err := c.call(ctx, http.MethodGet, "/account/whoami", nil, &owner); err != nil {
		return "", err
	}
	if owner.User != c.user {
		return "", fmt.Errorf("the access token is that of %q, but %s is %s", owner.User, config.MatrixUser.Name, c.user)
	}
	present, err := c.sync(ctx, "", 0)
	return present.Next, err
}

func (c *Client) sync(ctx context.Context, since string, wait time.Duration) (answer syncAnswer, err error) {
	query := url.Values{"filter": {syncFilter}, "timeout": {strconv.FormatInt(wait.Milliseconds(), 10)}}
	if since != "" {
		query.Set("since", since)
	}
	if err = c.call(ctx, http.MethodGet, "/sync?"+query.Encode(), nil, &answer); err == nil && answer.Next == "" {
		err = &failure{status: http.StatusOK}
	}
	for room, invitation := range answer.Rooms.Invite {
		// The inviter's server wrote these, and might add a false one. So all must name a listed sender.
		var inviters []string
		for _, encoded := range invitation.State.Events {
			if e := (event{}); json.Unmarshal(encoded, &e) == nil && e.Type == memberEvent && e.StateKey == c.user {
				inviters = append(inviters, e.Sender)
			}
		}
		if len(inviters) > 0 && !slices.ContainsFunc(inviters, func(user string) bool { return !c.listed(user) }) {
			c.invited[room] = true
		}
	}
	return answer, err
}

// accept returns the rooms that it joined. One that is out of reach holds up no other, and is tried again after the next sync.
func (c *Client) accept(ctx context.Context) (joined []string) {
	for room := range c.invited {
		err := c.call(ctx, http.MethodPost, roomPath(room, "/join"), struct{}{}, &struct{}{})
		if err == nil {
			joined = append(joined, room)
		}
		if err == nil || isRefusal(err) {
			delete(c.invited, room)
		}
	}
	return joined
}

// read returns a room's messages between two positions.
func (c *Client) read(ctx context.Context, room, from, to string) (messages []channel.Message, err error) {
	filter, _ := json.Marshal(map[string][]string{"types": {messageEvent, encryptedEvent, memberEvent}, "senders": append([]string{c.user}, c.senders...)})
	for from != "" {
		var page struct {
			Events []event `json:"chunk"`
			End    string  `json:"end"`
		}
		query := url.Values{"dir": {"f"}, "from": {from}, "to": {to}, "limit": {strconv.Itoa(pageSize)}, "filter": {string(filter)}}
		if err := c.call(ctx, http.MethodGet, roomPath(room, "/messages?"+query.Encode()), nil, &page); isRefusal(err) {
			return nil, nil // we have been put out of it
		} else if err != nil {
			return nil, err
		}
		for _, e := range page.Events {
			if e.makes(c.user, "invite") {
				messages = nil // they were not said to the assistant
			} else if message, ok := c.message(room, e); ok {
				messages = append(messages, message)
			}
		}
		if page.End == from {
			break
		}
		from = page.End
	}
	return messages, nil
}
