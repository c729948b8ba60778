package channel

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"qwenaudio/internal/plain"
	"qwenaudio/internal/safefile"
)

const (
	stateVersion = 1
	// remembered is how many delivered results, and numbers of requests, are kept.
	remembered = 200
)

// A state is all that must outlive a crash. It is written whole, so a message
// moves from the position to the inbox, and from there to the outbox, in one step each.
type state struct {
	Version int    `json:"version"`
	Account string `json:"account"`
	// Since is the first start, in Unix milliseconds. Earlier results are not sent.
	Since    int64  `json:"since"`
	Position string `json:"position"`
	// Home is the room that was last written in, where news goes.
	Home   string          `json:"home,omitempty"`
	Rooms  map[string]room `json:"rooms"`
	Inbox  []incoming      `json:"inbox,omitempty"`
	Outbox []outgoing      `json:"outbox,omitempty"`
	// Told are the tasks last delivered, and Codes the numbers last given to requests.
	Told  []string `json:"told,omitempty"`
	Codes []string `json:"codes,omitempty"`
}

type room struct {
	// Conversation counts /new.
	Conversation int `json:"conversation"`
	// Unfit rooms get no news until they are heard from again.
	Unfit    bool  `json:"unfit,omitempty"`
	WarnedAt int64 `json:"warnedAt,omitempty"`
}

type incoming struct {
	Room string `json:"room"`
	Text string `json:"text"`
	// Turn is set just before the assistant is asked.
	Turn string `json:"turn,omitempty"`
}

type outgoing struct {
	ID   string `json:"id"`
	Room string `json:"room"`
	Text string `json:"text"`
	// Sent counts its parts that the service has.
	Sent    int    `json:"sent,omitempty"`
	Task    string `json:"task,omitempty"`
	Request string `json:"request,omitempty"`
	// Withheld marks word of a result that is too long to send, and so stays unread.
	Withheld bool `json:"withheld,omitempty"`
	// Public text says only why a room is unfit, and so may go there.
	Public bool `json:"public,omitempty"`
}

// loadState starts afresh for another account, to which no position or room of the last one applies.
func loadState(path, account string) (state, error) {
	s := state{Version: stateVersion, Rooms: map[string]room{}}
	content, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(content, &s)
	}
	switch {
	case s.Version > stateVersion:
		return state{}, fmt.Errorf("%s is from a newer release: upgrade qwenaudio", path)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return state{}, fmt.Errorf("cannot read %s (delete it to start from the present): %w", path, err)
	case s.Account != account:
		return state{Version: stateVersion, Account: account, Since: time.Now().UnixMilli()}, nil
	}
	// Requests ended with the gateway that held them.
	s.Outbox = slices.DeleteFunc(s.Outbox, func(out outgoing) bool { return out.Request != "" })
	return s, nil
}

func (s *state) save(path string) error {
	content, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return safefile.Replace(path, content)
}

func (s state) clone() state {
	rooms := map[string]room{}
	maps.Copy(rooms, s.Rooms)
	s.Rooms, s.Inbox, s.Outbox, s.Told, s.Codes = rooms, slices.Clone(s.Inbox), slices.Clone(s.Outbox), slices.Clone(s.Told), slices.Clone(s.Codes)
	return s
}

// post queues a message, and returns its id.
func (s *state) post(out outgoing) string {
	out.ID, out.Text = rand.Text(), plain.Text(out.Text)
	s.Outbox = append(s.Outbox, out)
	return out.ID
}

func (s *state) say(room, text string) { s.post(outgoing{Room: room, Text: text}) }

// oldest is the index of the room's next message in the inbox, or -1.
func (s *state) oldest(room string) int {
	return slices.IndexFunc(s.Inbox, func(in incoming) bool { return in.Room == room })
}

// shun keeps news from a room.
func (s *state) shun(id string) {
	r := s.Rooms[id]
	r.Unfit = true
	if s.Rooms[id] = r; s.Home != id {
		return
	}
	s.Home = ""
	for _, other := range slices.Sorted(maps.Keys(s.Rooms)) {
		if !s.Rooms[other].Unfit {
			s.Home = other
		}
	}
}

// roomFor is where news of a conversation goes: the room that asked, or else home if the user is away. It may be nowhere.
func (s *state) roomFor(conversation string, away bool) string {
	for id, r := range s.Rooms {
		if !r.Unfit && strings.Contains(conversation, roomTag(id)) {
			return id
		}
	}
	if away {
		return s.Home
	}
	return ""
}

// roomTag stands for a room in its conversations' ids, which are shorter than a room's id may be.
func roomTag(id string) string { return fmt.Sprintf("-%.6x-", sha256.Sum256([]byte(id))) }

func keepLast(list []string, item string) []string {
	return append(list[max(len(list)-remembered+1, 0):], item)
}
