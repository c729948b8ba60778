// Package recollect is the recall tool, and joins the index to what it searches.
package recollect

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/memory/recall"
	"qwenaudio/session/tools"
)

const (
	maxResults = 5
	// patience is how long a speaker may be kept waiting for an index that is being built.
	patience = 5 * time.Second
	maxDays  = 36500
)

const parameters = `{"type":"object","properties":{"query":{"type":"string","description":"Keywords"},` +
	`"days":{"type":"integer","description":"Only the last N days"},` +
	`"from":{"type":"string","description":"YYYY-MM-DD"},"to":{"type":"string"}}}`

type arguments struct {
	Query, From, To string
	Days            json.Number // small models quote their numbers
}

type result struct {
	Status   string    `json:"status"`
	Notice   string    `json:"notice,omitempty"`
	Today    string    `json:"today"`
	Results  []passage `json:"results"`
	Hint     string    `json:"hint,omitempty"`
	Warnings []string  `json:"warnings,omitempty"`
}

type passage struct {
	ID     string `json:"citation_id,omitempty"`
	Number int    `json:"number,omitempty"`
	Kind   string `json:"kind"`
	Date   string `json:"date"`
	Title  string `json:"title,omitempty"`
	Text   string `json:"text"`
}

// Tool is recall, for a user in zone. sentTo is the other machine that search asks, if any.
func Tool(zone *time.Location, sentTo string, search func(context.Context, recall.Query) (api.Recollections, error)) tools.Tool {
	return tools.Tool{
		Name:        "recall",
		Description: "Search past conversations, daily notes and task results. Cite as [number].",
		Parameters:  json.RawMessage(parameters),
		Outside:     true,
		Show:        func(call tools.Call) (string, string) { return tools.Arguments[arguments](call).Query, sentTo },
		Run: func(ctx context.Context, call tools.Call) (any, error) {
			now := time.Now().In(zone)
			asked := tools.Arguments[arguments](call).search(now)
			found, err := search(ctx, recall.Query{Search: asked, Zone: zone, Session: call.SessionID, Turn: call.TurnID, Patience: patience})
			if errors.Is(err, recall.ErrBadQuery) {
				return nil, tools.Errorf("invalid_arguments", "%v. Today is %s.", err, day(now))
			}
			if err != nil {
				return nil, err
			}
			answer := result{Status: "ok", Notice: tools.Untrusted, Today: day(now), Results: []passage{}, Warnings: found.Warnings}
			for _, recollection := range found.Results {
				answer.Results = append(answer.Results, cite(&call.Sources, recollection, zone))
			}
			if len(answer.Results) == 0 {
				answer.Status, answer.Notice, answer.Hint = "not_found", "", "Try other words or more days, or say that nothing was found."
			}
			return answer, nil
		},
	}
}

func (a arguments) search(now time.Time) api.Search {
	// A model may add a time of day.
	from, _, _ := strings.Cut(a.From, "T")
	to, _, _ := strings.Cut(a.To, "T")
	if days, _ := a.Days.Float64(); days > 0 && from+to == "" {
		from = now.AddDate(0, 0, -int(min(days, maxDays))).Format(time.DateOnly)
	}
	return api.Search{Words: a.Query, From: from, To: to, Limit: maxResults}
}

func day(at time.Time) string { return at.Format("Monday 2006-01-02") }

func cite(sources *tools.Sources, found api.Recollection, zone *time.Location) passage {
	at := time.UnixMilli(found.At).In(zone)
	link := url.URL{Scheme: "qwenaudio", Opaque: found.Kind + "/" + url.PathEscape(found.Source), Fragment: found.Place}
	cited, _ := sources.Cite(api.Citation{ // past the turn's limit, it goes without a number
		Title: cmp.Or(found.Title, found.Source), URL: link.String(), Snippet: found.Text,
		Source: found.Kind + " " + at.Format(time.DateOnly), PublishedAt: at.Format(time.DateOnly),
	})
	told := passage{ID: cited.ID, Number: cited.Number, Kind: found.Kind, Date: day(at), Text: found.Text}
	if !strings.Contains(found.Text, strings.TrimSuffix(found.Title, "…")) {
		told.Title = found.Title
	}
	return told
}
