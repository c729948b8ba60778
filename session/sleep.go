package session

import (
	"time"

	"qwenaudio/internal/api"
)

// drowsy reports that nobody has spoken for long enough to put a client to sleep.
func (s *Session) drowsy(client *Client) bool {
	l := client.listening
	if !client.greeted && !client.unavailable || s.sounding != nil || s.current != nil && s.current.announced {
		l.activeAt = time.Now()
	}
	return !client.asleep && client.sleeps && client.SleepAfter > 0 && time.Since(l.activeAt) >= client.SleepAfter
}

// sleep keeps the client's audio from its voice, and says whether a phrase can wake it.
func (s *Session) sleep(client *Client) {
	if !client.sleeps {
		return
	}
	s.stopListening(client)
	client.asleep = true
	go func() {
		event := api.Event{Type: api.HandsFreeState, State: api.Sleeping}
		if len(client.WakePhrases) > 0 && client.loadRecogniser() {
			event.Text = client.WakePhrases[0]
		}
		s.work.Push(func() {
			if client.asleep {
				client.Send(event)
			}
		})
	}()
}

// loadRecogniser reports whether there is one.
func (c *Client) loadRecogniser() bool {
	_, err := c.Recognise(c.joined, nil, nil)
	return err == nil
}

// rouse wakes a client by its key. What was overheard in sleep was not meant for us, and is forgotten.
func (s *Session) rouse(client *Client) {
	if client.asleep {
		s.deafen(client)
	}
	client.wake()
}

func (c *Client) wake() {
	if c.listening != nil {
		c.listening.activeAt = time.Now()
	}
	if c.asleep {
		c.asleep = false
		c.Send(api.Event{Type: api.HandsFreeState, State: api.Listening})
	}
}
