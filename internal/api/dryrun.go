package api

import "encoding/json"

// DryRunPath takes a POST of a DryRequest, and answers with a DryRun.
const DryRunPath = "/api/dry-run"

// What a voice would ask before making its calls.
const (
	AsksConfirm  = "confirm"
	AsksArgument = "argument"
)

// A DryRequest is the first message of a conversation that does not take place.
type DryRequest struct {
	Text string `json:"text"`
}

// A DryRun is what the voice would do. A plain answer has no calls.
type DryRun struct {
	Calls []IntendedCall `json:"calls"`
	Asks  string         `json:"asks"`
}

// An IntendedCall has not been made.
type IntendedCall struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
}
