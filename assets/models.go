package assets

import _ "embed"

// Models is the catalog of the local voice's models and sets, in JSON.
//
//go:embed models.json
var Models []byte
