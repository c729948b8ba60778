package assets

import _ "embed"

// Agents is the catalog of the coding agents, in JSON.
//
//go:embed agents.json
var Agents []byte
