package synapse

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

// JSON is an object as Matrix's specification shows it.
type JSON = map[string]any

// A User is an account that is logged in.
type User struct {
	ID    string `json:"user_id"`
	Token string `json:"access_token"`

	tb     testing.TB
	server *Server
}

// An Event is one of a room's.
type Event struct {
	ID      string `json:"event_id"`
	Sender  string `json:"sender"`
	Content JSON   `json:"content"`
}

// Body is a message's text.
func (e Event) Body() string {
	body, _ := e.Content["body"].(string)
	return body
}

// NewUser registers an account.
func (s *Server) NewUser(tb testing.TB) *User {
	tb.Helper()
	user := &User{tb: tb, server: s}
	user.Call(http.MethodPost, "/register", JSON{"username": "u" + strings.ToLower(rand.Text()), "password": "secret", "auth": JSON{"type": "m.login.dummy"}}, user)
	return user
}

// Call makes a request that must succeed. answer may be nil.
func (u *User) Call(method, path string, body JSON, answer any) {
	u.tb.Helper()
	encoded, _ := json.Marshal(body)
	request, err := http.NewRequest(method, u.server.URL+"/_matrix/client/v3"+path, bytes.NewReader(encoded))
	must(u.tb, err)
	if u.Token != "" {
		request.Header.Set("Authorization", "Bearer "+u.Token)
	}
	response, err := http.DefaultClient.Do(request)
	must(u.tb, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		u.tb.Fatalf("%s %s: %v %s", method, path, err, content)
	}
	if answer != nil {
		must(u.tb, json.Unmarshal(content, answer))
	}
}

// NewRoom creates a private room, and returns its id.
func (u *User) NewRoom() string {
	var created struct {
		ID string `json:"room_id"`
	}
	u.Call(http.MethodPost, "/createRoom", JSON{"preset": "private_chat"}, &created)
	return created.ID
}

// Do is an act on a room's members: invite or kick another, join, or leave.
func (u *User) Do(act, room string, other *User) {
	u.Call(http.MethodPost, "/rooms/"+room+"/"+act, JSON{"user_id": other.ID}, nil)
}

// Set changes a room's state.
func (u *User) Set(room, kind string, content JSON) {
	u.Call(http.MethodPut, "/rooms/"+room+"/state/"+kind, content, nil)
}

// Send returns the event's id.
func (u *User) Send(room, kind string, content JSON) string {
	var sent Event
	u.Call(http.MethodPut, "/rooms/"+room+"/send/"+kind+"/"+rand.Text(), content, &sent)
	return sent.ID
}

// Say sends text.
func (u *User) Say(room, text string) string {
	return u.Send(room, "m.room.message", JSON{"msgtype": "m.text", "body": text})
}

// Messages is all that another has sent to a room, oldest first.
func (u *User) Messages(room string, from *User) []Event {
	var page struct{ Chunk []Event }
	filter, _ := json.Marshal(JSON{"types": []string{"m.room.message"}, "senders": []string{from.ID}})
	u.Call(http.MethodGet, "/rooms/"+room+"/messages?dir=f&limit=1000&filter="+url.QueryEscape(string(filter)), nil, &page)
	return page.Chunk
}
