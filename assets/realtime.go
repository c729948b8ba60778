package assets

import _ "embed"

// Realtime is the catalog of the cloud voices' families and models, in JSON.
//
//go:embed realtime.json
var Realtime []byte
