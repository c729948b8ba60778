// Package assets holds the prompts, templates, catalogs and interface text that are built into the binary.
package assets

import _ "embed"

// Agents is the catalog of the coding agents, in JSON.
//
//go:embed agents.json
var Agents []byte

// Models is the catalog of the local voice's models and sets, in JSON.
//
//go:embed models.json
var Models []byte

// Realtime is the catalog of the cloud voices' families and models, in JSON.
//
//go:embed realtime.json
var Realtime []byte
