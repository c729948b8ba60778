package api

// InputPath tells who has suspended the microphones. Below it, suspend and resume take a Hold.
const InputPath = "/api/input"

// Events about suspension, which reach every client.
const (
	// InputSuspend says that another program needs the microphone, and no audio is heard: Owner, Reason, ExpiresAt.
	InputSuspend Type = "input.suspend"
	InputResume  Type = "input.resume"
)

// A Hold is one program's claim on the microphone. Times are Unix milliseconds.
type Hold struct {
	Owner     string `json:"owner"`
	Reason    string `json:"reason"`
	TTLMs     int64  `json:"ttlMs"`
	Since     int64  `json:"since"`
	ExpiresAt int64  `json:"expiresAt"`
}

// A Suspension lists the holds. Owner and Reason are the first one's, and ExpiresAt the latest.
type Suspension struct {
	Suspended bool    `json:"suspended"`
	Holders   []Hold  `json:"holders"`
	Owner     *string `json:"owner"`
	Reason    string  `json:"reason"`
	ExpiresAt *int64  `json:"expiresAt"`
}
