package api

import (
	"cmp"
	"os"
	"time"

	"golang.org/x/mod/semver"
)

// Version is this program's release.
const Version = "0.3.3"

// ProtocolVersion is the version of the Node edition's protocol that ours extends.
const ProtocolVersion = "2.0.0"

// Routes of the gateway.
const (
	HealthPath   = "/api/health"
	RealtimePath = "/api/realtime"
	// StopPath is served on the private socket alone. With ?if=idle, only an unused on-demand gateway stops.
	StopPath = "/api/gateway/stop"
)

// ExitTaken is the exit code of an on-demand gateway that found another in its place.
const ExitTaken = 3

// Health is the answer on HealthPath. A caller with no token gets no Details.
type Health struct {
	OK              bool   `json:"ok"`
	Status          string `json:"status"`
	ProtocolVersion string `json:"protocolVersion"`
	InstanceID      string `json:"gatewayInstanceId"`
	*Details
}

// Details describe a gateway.
type Details struct {
	StartedAt    time.Time `json:"gatewayStartedAt"`
	Capabilities []string  `json:"capabilities"`
	VoiceHealth
	VoiceClients Clients      `json:"voiceClients"`
	Backend      Backend      `json:"backend"`
	Channels     []Channel    `json:"channels,omitempty"`
	TaskStore    Store        `json:"taskStore,omitzero"`
	Notes        Store        `json:"notes"`
	Memory       MemoryHealth `json:"frontendMemory"`
	Input        Suspension   `json:"inputSuspension"`

	IdentityMode        string `json:"identityMode"`
	AnnounceIntoContext bool   `json:"announceIntoContext"`
	ResultContext       int    `json:"resultContextMaxChars"`
	AnnouncementBatchMs int    `json:"announcementBatchMs"`
	AnnouncementQuietMs int    `json:"announcementQuietMs"`

	Build        Build  `json:"build"`
	PID          int    `json:"pid"`
	OnDemand     bool   `json:"onDemand"`
	Origin       string `json:"origin"` // empty with no TCP port
	ModelsLoaded bool   `json:"modelsLoaded"`
	Busy         bool   `json:"busy"` // with a client, a task or work of its own
}

// MemoryHealth says whether the documents can be read.
type MemoryHealth struct {
	OK        bool                      `json:"ok"`
	Documents map[string]DocumentHealth `json:"documents"`
}

// DocumentHealth is the state of one of them.
type DocumentHealth struct {
	OK         bool   `json:"ok"`
	Configured bool   `json:"configured"`
	Warning    string `json:"warning,omitempty"`
}

// Store is the state of a data file.
type Store struct {
	OK                 bool   `json:"ok"`
	PersistenceEnabled bool   `json:"persistenceEnabled"`
	Warning            string `json:"warning,omitempty"`
}

// Backend is the state of the coding agent.
type Backend struct {
	Enabled bool   `json:"enabled"`
	OK      bool   `json:"ok"`
	Status  string `json:"status"`
	Code    string `json:"code"`
	// The rest is there once an agent is chosen.
	Protocol  string `json:"protocol,omitempty"` // the backend's id
	Kind      string `json:"kind,omitempty"`     // the same
	Transport string `json:"transport,omitempty"`
	Label     string `json:"label,omitempty"`
	Mode      string `json:"permissionMode,omitempty"`
	Model     string `json:"model,omitempty"`
	Error     string `json:"error,omitempty"`
}

// A Build tells two copies of the program apart.
type Build struct {
	Version string `json:"version"`
	// Written is when the binary was, in Unix milliseconds. It orders builds of one version.
	Written int64 `json:"written"`
}

// ThisBuild describes the running binary.
func ThisBuild() Build {
	build := Build{Version: Version}
	if path, err := os.Executable(); err == nil {
		if info, err := os.Stat(path); err == nil {
			build.Written = info.ModTime().UnixMilli()
		}
	}
	return build
}

// NewerThan orders builds.
func (b Build) NewerThan(other Build) bool {
	return cmp.Or(semver.Compare("v"+b.Version, "v"+other.Version), cmp.Compare(b.Written, other.Written)) > 0
}

// Failure is the body of an HTTP error.
type Failure struct {
	Error string `json:"error"`
	Code  string `json:"code,omitempty"`
}
