package tools

import (
	"context"
	"encoding/json"
	"time"
)

type currentTime struct {
	Status   string `json:"status"`
	UTC      string `json:"iso_utc"`
	Local    string `json:"local_time"`
	TimeZone string `json:"time_zone"`
	Locale   string `json:"locale"`
}

// Clock is get_current_time, in the client's zone.
func Clock(zone *time.Location, locale string) Tool {
	return Tool{
		Name:        "get_current_time",
		Description: "The user's current date, weekday and time.",
		Parameters:  json.RawMessage(`{"type":"object","properties":{}}`),
		Repeatable:  true,
		Run: func(context.Context, Call) (any, error) {
			now := time.Now().In(zone)
			name := zone.String()
			if zone == time.Local {
				name = now.Format("MST")
			}
			return currentTime{
				Status: "ok", UTC: now.UTC().Format(time.RFC3339),
				Local: now.Format("Monday 2006-01-02 15:04:05 -07:00"), TimeZone: name, Locale: locale,
			}, nil
		},
	}
}
