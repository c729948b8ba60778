package external

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"qwenaudio/internal/plain"
	"qwenaudio/session/tools"
	"qwenaudio/session/tools/external/toolfile"
)

// arguments are a call's, in the one spelling that is both shown and sent.
type arguments map[string]json.RawMessage

// parseArguments keeps every digit of a number, and one value of a repeated key.
func parseArguments(written []byte) (arguments, error) {
	given := arguments{}
	if len(bytes.TrimSpace(written)) == 0 {
		return given, nil
	}
	var values map[string]any
	decoder := json.NewDecoder(bytes.NewReader(written))
	decoder.UseNumber()
	if !json.Valid(written) || decoder.Decode(&values) != nil {
		return nil, tools.Errorf("invalid_arguments", "The arguments must be one JSON object.")
	}
	for name, value := range values {
		given[name] = encode(value)
	}
	return given, nil
}

// shown spells out every character that a screen would drop or hide.
func (a arguments) shown() string {
	var indented bytes.Buffer
	_ = json.Indent(&indented, encode(a), "", "  ")
	var shown strings.Builder
	for _, r := range indented.String() {
		if r == '\n' || unicode.IsPrint(r) && !unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			shown.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&shown, `\u%04x`, unit)
		}
	}
	return shown.String()
}

// encode is for values that cannot fail to.
func encode(value any) []byte {
	encoded, _ := plain.JSON(value)
	return encoded
}

// A result is a server's answer, as the model gets it.
type result struct {
	Status     string          `json:"status"`
	HTTPStatus int             `json:"http_status,omitempty"`
	Error      bool            `json:"error,omitempty"`
	Code       string          `json:"error_code,omitempty"` // empty for a success
	Retryable  bool            `json:"retryable,omitempty"`
	Text       string          `json:"text,omitempty"`
	Structured json.RawMessage `json:"structured_content,omitempty"`
	Truncated  bool            `json:"truncated,omitempty"`
	Notice     string          `json:"notice"`
}

// fit hides secrets, and cuts a long answer. Refusing it would make a write that worked look failed.
func (r result) fit(secrets toolfile.Secrets, maxBytes int) (any, error) {
	r.Status, r.Notice = "ok", tools.Untrusted
	if r.Error = r.Code != ""; r.Error {
		r.Status = "error"
	}
	r.Text = secrets.Hide(plain.Text(r.Text))
	r.Structured = json.RawMessage(secrets.Hide(string(r.Structured)))
	if len(r.Structured) > 0 && (!json.Valid(r.Structured) || len(encode(r)) > maxBytes) {
		r.Text, r.Structured, r.Truncated = cmp.Or(r.Text, plain.Text(string(r.Structured))), nil, r.Truncated || r.Text != ""
	}
	for size := len(encode(r)); size > maxBytes; size = len(encode(r)) {
		r.Text, r.Truncated = strings.ToValidUTF8(r.Text[:len(r.Text)*maxBytes/size*99/100], ""), true
	}
	if !r.Error {
		return r, nil
	}
	message := cmp.Or(r.Text, string(r.Structured))
	if r.HTTPStatus != 0 {
		message = fmt.Sprintf("HTTP %d %s", r.HTTPStatus, message)
	}
	return nil, &tools.Error{Code: r.Code, Message: plain.Clip(plain.Line(message), 300), Body: r}
}
