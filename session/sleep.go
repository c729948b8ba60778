package session

import (
	"time"

	"qwenaudio/internal/api"
)

// doze puts a client to sleep once nobody has spoken for long enough.
func (s *Session) doze(client *Client) {
	l := client.listening
	switch {
	case !client.greeted && !client.unavailable || s.sounding != nil || s.current != nil && s.current.announced:
		l.activeAt = time.Now()
	case !l.asleep && client.sleeps && client.SleepAfter > 0 && time.Since(l.activeAt) >= client.SleepAfter:
		s.sleep(client)
	}
}

// sleep keeps the client's audio from its voice, and says whether a phrase can wake it.
func (s *Session) sleep(client *Client) {
	if !client.sleeps {
		return
	}
	s.overhear(client, nil)
	l := client.listening
	s.relisten(client)
	l.asleep = true
	go func() {
		_, err := client.Recognise(client.joined, nil, nil) // which loads it
		s.work.Push(func() {
			if event := (api.Event{Type: api.HandsFreeState, State: api.Sleeping}); client.listening == l && l.asleep {
				if err == nil && len(client.WakePhrases) > 0 {
					event.Text = client.WakePhrases[0]
				}
				client.Send(event)
			}
		})
	}()
}

func (c *Client) wake() {
	l := c.listening
	if l == nil {
		return
	}
	if l.activeAt = time.Now(); l.asleep {
		l.asleep = false
		c.Send(api.Event{Type: api.HandsFreeState, State: api.Listening})
	}
}
