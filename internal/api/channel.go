package api

// A Channel is the state of a chat service that is set up.
type Channel struct {
	Name  string `json:"name"`
	State string `json:"state"` // Connecting, Connected or Unavailable
	// Problem is why it is Unavailable, with the remedy.
	Problem string `json:"problem,omitempty"`
	// Unsent counts the messages that the service does not have yet.
	Unsent int `json:"unsent"`
}
