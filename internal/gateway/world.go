package gateway

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"time"
	_ "time/tzdata" // a client's zone must be known even where the system has no tables

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/memory"
	"qwenaudio/session/tools/external"
)

// A world is where one client's turns, tasks and memory edits run.
type world struct {
	settings    config.Values
	environment map[string]string
	// directory is where the client was started; empty if that is not on this machine.
	directory string
	locale    string
	zone      *time.Location
}

// documents holds what could be read, even with an error.
func (w world) documents() (memory.Documents, error) { return memory.Read(memory.PathsOf(w.settings)) }

func (w world) forToolServers() external.World {
	return external.World{Settings: w.settings, Environment: w.environment}
}

// newWorld believes a client on the private socket. Any other gets the gateway's own settings.
func (g *gateway) newWorld(told api.World, private bool) world {
	w := world{settings: g.Config.Values, environment: g.Config.Environment, locale: cmp.Or(told.Locale, config.Locale()), zone: time.Local}
	if zone, err := time.LoadLocation(cmp.Or(told.TimeZone, "Local")); err == nil {
		w.zone = zone
	}
	if private {
		w.directory = told.WorkingDirectory
	}
	if private && told.Settings != nil {
		w.settings, w.environment = told.Settings, told.Environment
	}
	return w
}

// ownWorld is for work that no client asked for.
func (g *gateway) ownWorld() world { return g.newWorld(api.World{}, false) }

// worldOf is the world of an HTTP request.
func (g *gateway) worldOf(r *http.Request) world {
	var told api.World
	encoded, _ := base64.StdEncoding.DecodeString(r.Header.Get(api.WorldHeader))
	_ = json.Unmarshal(encoded, &told) // other programs send none
	return g.newWorld(told, isPrivate(r))
}
