package client

import (
	"context"
	"net/http"

	"qwenaudio/internal/api"
)

// Schedules lists what waits for its time.
func (g *Gateway) Schedules(ctx context.Context) (api.ScheduleList, error) {
	return fetch[api.ScheduleList](ctx, g, http.MethodGet, api.SchedulesPath, nil)
}

// AddSchedule sets a reminder, or schedules a task.
func (g *Gateway) AddSchedule(ctx context.Context, schedule api.NewSchedule) (api.Task, error) {
	return fetch[api.Task](ctx, g, http.MethodPost, api.SchedulesPath, schedule)
}

// RunHeartbeat runs it now, even if it is off.
func (g *Gateway) RunHeartbeat(ctx context.Context) (api.Task, error) {
	return fetch[api.Task](ctx, g, http.MethodPost, api.HeartbeatPath, nil)
}
