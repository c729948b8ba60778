package api

// WorldHeader carries a World, as base64 of its JSON, on a request to the private socket.
const WorldHeader = "Qwenaudio-World"

// A World is where a client stands. Its conversation, tasks and memory work there.
// Settings and Environment count only on the private socket.
type World struct {
	TimeZone         string            `json:"timeZone,omitempty"`
	Locale           string            `json:"locale,omitempty"`
	WorkingDirectory string            `json:"workingDirectory,omitempty"`
	Settings         map[string]string `json:"settings,omitempty"`
	// Environment is the client's variables over those of its settings files. Agents and tool servers get only their share.
	Environment map[string]string `json:"environment,omitempty"`
}
