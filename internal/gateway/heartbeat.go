package gateway

import (
	"fmt"
	"sync"
	"time"

	"qwenaudio/agent"
	"qwenaudio/agent/schedule"
	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/textfile"
)

// A heartbeat gives HEARTBEAT.md to the default agent at an interval. It keeps the gateway
// from ever restarting, so it reads the settings again itself.
type heartbeat struct {
	g     *gateway
	file  string
	alarm *schedule.Alarm

	mu    sync.Mutex
	world world
	pulse schedule.Pulse // zero while it is off
	next  time.Time
}

func (g *gateway) startHeartbeat() *heartbeat {
	h := &heartbeat{g: g, file: g.Config.Dirs.Heartbeat()}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.alarm = schedule.NewAlarm(h.ring)
	h.adopt(g.Config)
	return h
}

func pulseOf(settings config.Values) (pulse schedule.Pulse) {
	if settings.On(config.Heartbeat) {
		pulse.Every, pulse.From, pulse.To = settings.Pulse()
		pulse.Zone = time.Local
	}
	return pulse
}

// adopt needs h.mu. It leaves alone a beat that is already set, which may be due.
func (h *heartbeat) adopt(from *config.Config) {
	h.world = h.g.ownWorld()
	h.world.settings, h.world.environment = from.Values, from.Environment
	pulse := pulseOf(from.Values)
	if pulse == h.pulse && !h.next.IsZero() {
		return
	}
	if h.pulse, h.next = pulse, (time.Time{}); pulse.Every > 0 && h.g.life.over.Err() == nil {
		h.next = pulse.Next(time.Now())
	}
	h.alarm.Set(h.next)
	h.g.life.hold("heartbeat", !h.next.IsZero())
}

// notice takes a client's settings as a sign that the file may have changed.
func (h *heartbeat) notice(settings config.Values) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if pulseOf(settings) != h.pulse {
		h.adopt(h.g.Config.Reload())
	}
}

func (h *heartbeat) ring() {
	h.mu.Lock()
	h.next = time.Time{}
	h.adopt(h.g.Config.Reload())
	w, due := h.world, !h.next.IsZero() && h.pulse.Active(time.Now()) // a machine may wake outside the hours
	h.mu.Unlock()
	if !due {
		return
	}
	if _, err := h.beat(w); err != nil {
		h.g.Log.Debug("heartbeat.skipped", "message", err)
	}
}

func (h *heartbeat) beat(w world) (api.Task, error) {
	checklist, err := h.checklist()
	if err != nil {
		return api.Task{}, fmt.Errorf("%w: %w", agent.ErrRequest, err)
	}
	w.directory = ""
	return h.g.tasks.manager.Beat(checklist, h.g.tasks.client(w))
}

func (h *heartbeat) checklist() (string, error) {
	text, err := textfile.Read(h.file)
	if err != nil {
		return "", err
	}
	if text = schedule.Checklist(textfile.Unix(text)); text == "" {
		return "", fmt.Errorf("%s is missing, or holds only comments and headings", h.file)
	}
	return text, nil
}

// describe is nil while it is off.
func (h *heartbeat) describe() *api.Heartbeat {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.adopt(h.g.Config.Reload()); h.next.IsZero() {
		return nil
	}
	state := &api.Heartbeat{At: h.next.UnixMilli(), Every: h.world.settings.Get(config.HeartbeatEvery), File: h.file}
	if _, err := h.checklist(); err != nil {
		state.Problem = err.Error()
	}
	return state
}

func (h *heartbeat) stop() { h.alarm.Set(time.Time{}) }
