package plain

import (
	"bytes"
	"encoding/json"
)

// JSON is json.Marshal, but leaves <, > and & readable: their escapes are for HTML, and cost a model tokens.
func JSON(value any) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(encoded.Bytes(), []byte("\n")), err
}
