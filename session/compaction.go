package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"qwenaudio/assets"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
)

const (
	// A history is compacted by itself at fullPercent of what its model keeps, and all but the last keptExchanges are folded.
	fullPercent   = 75
	keptExchanges = 2
	// A summary must free this much room, or else long exchanges would have one written at every turn.
	leastFolded       = 4
	leastFreedPercent = 25
	maxSummaryRunes   = 4000
	summaryLimit      = 3 * time.Minute
)

// A purpose is why a summary is written.
type purpose int

const (
	forRoom    purpose = iota // the context is filling
	forUser                   // who asked for it
	forTheNote                // the conversation has ended, and nothing is folded
)

// A summarising is a client's voice at work on a summary.
type summarising struct {
	purpose purpose
	onSpare bool // the client's own voice is free meanwhile
	cancel  context.CancelFunc
	done    chan struct{}
}

// stop cancels the work, which may be nil, and returns what closes once the voice is free.
func (w *summarising) stop() <-chan struct{} {
	if w == nil {
		return alreadyClosed()
	}
	w.cancel()
	return w.done
}

func alreadyClosed() chan struct{} {
	closed := make(chan struct{})
	close(closed)
	return closed
}

// context describes what a client's model knows.
func (s *Session) context(client *Client, reason string) api.Event {
	known := &api.Context{Summary: s.past.summary, Limit: client.described.HistoryTokens}
	for _, exchange := range s.past.before("") {
		known.Tokens += exchange.Tokens()
	}
	for _, exchange := range s.past.exchanges[s.past.cleared:s.past.folded] {
		known.Folded += len(exchange.Messages())
	}
	if reason == api.Inspected {
		known.Messages = messagesOf(s.past.exchanges[s.past.folded:], "")
	}
	return api.Event{Type: api.ConversationContext, Reason: reason, Context: known}
}

func (s *Session) clear(client *Client) {
	s.makeWay()
	for _, other := range s.clients {
		other.summarising.stop()
		other.outcomes = nil
	}
	// A later yes must not run what was asked for in a turn that is forgotten.
	for _, run := range s.awaiting {
		run.reported = true
		run.withdraw()
	}
	if exchanges := s.past.exchanges; len(exchanges) > s.past.cleared {
		s.remember(&turn{id: exchanges[len(exchanges)-1].TurnID, client: client}, record{Kind: historyCleared})
	}
	client.failed = nil
	s.broadcast(s.context(client, api.Cleared))
}

func (s *Session) compactIfFull(client *Client) {
	room, exchanges := client.described, s.past.exchanges[s.past.folded:]
	if client.summarising != nil || len(exchanges) <= keptExchanges {
		return
	}
	folded, freed := exchanges[:len(exchanges)-keptExchanges], 0
	for _, exchange := range folded {
		freed += exchange.Tokens()
	}
	if len(folded) < leastFolded && freed*100 < room.HistoryTokens*leastFreedPercent {
		return
	}
	over := func(used, limit int) bool { return limit > 0 && used*100 >= limit*fullPercent }
	if over(len(exchanges), room.HistoryTurns) || over(s.context(client, "").Context.Tokens, room.HistoryTokens) {
		s.summarise(client, forRoom)
	}
}

// summarise asks as if it were the next turn, so that a model which has the history cached need not read it again.
func (s *Session) summarise(client *Client, why purpose) {
	if why != forRoom {
		s.makeWay()
	}
	unfolded := s.past.exchanges[s.past.folded:]
	if !slices.ContainsFunc(unfolded, func(e Exchange) bool { return e.Origin == "" && !e.void }) || why == forTheNote && client.Unstored {
		if why == forUser {
			client.Send(Failure(errors.New("there is nothing new to compact"), ""))
		}
		return
	}
	through := unfolded[len(unfolded)-1].TurnID
	if why == forRoom {
		through = unfolded[len(unfolded)-1-keptExchanges].TurnID
	}
	ctx, cancel := context.WithTimeout(context.Background(), summaryLimit)
	earlier, lastRun := client.summarising.stop(), s.lastRun
	work := &summarising{purpose: why, onSpare: client.Continuous, cancel: cancel, done: make(chan struct{})}
	client.summarising = work
	request, clears := Turn{History: s.past.before(""), Text: assets.Prompt("summary")}, s.past.cleared
	go func() {
		defer close(work.done)
		defer cancel()
		<-earlier
		<-lastRun
		request.Instructions, request.Tools = client.Instructions(), client.Tools(ctx)
		voice := client.Voice
		if work.onSpare {
			voice = client.SpareVoice()
			defer voice.Close()
		}
		summary, err := Consult(ctx, voice, request, client.Used)
		summary = plain.Clip(plain.Text(summary), maxSummaryRunes)
		if err == nil && !client.Unstored && client.Summarised != nil {
			client.Summarised(summary)
		}
		s.work.Push(func() {
			if client.summarising == work {
				client.summarising = nil
			}
			if s.past.cleared == clears {
				s.fold(client, why, through, summary, err)
			}
		})
	}()
}

func (s *Session) fold(client *Client, why purpose, through, summary string, err error) {
	switch {
	case err != nil && why == forUser:
		if errors.Is(err, context.Canceled) {
			err = errors.New("another turn began")
		}
		client.Send(Failure(fmt.Errorf("the conversation was not compacted: %w", err), ""))
	case err != nil:
		s.log.Info("conversation.summary_failed", "message", Headline(err))
	case why != forTheNote:
		s.remember(&turn{id: through, client: client}, record{Kind: historyFolded, Text: summary})
		s.broadcast(s.context(client, api.Compacted))
		s.prepare(client)
	}
}
