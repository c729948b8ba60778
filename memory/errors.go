package memory

import (
	"errors"
	"fmt"
)

// A Code says why a request was refused. Those that the Node edition has keep its spelling.
type Code string

// The refusals.
const (
	InvalidDocument Code = "invalid_memory_document"
	InvalidEdit     Code = "invalid_memory_edit"
	NotFound        Code = "edit_not_found"
	Ambiguous       Code = "ambiguous_edit"
	Sensitive       Code = "sensitive_memory"
	Full            Code = "document_too_large"
	Stale           Code = "stale_document"
)

type refusal struct {
	code    Code
	message string
}

func (r *refusal) Error() string { return r.message }

func refuse(code Code, format string, args ...any) error {
	return &refusal{code, fmt.Sprintf(format, args...)}
}

// CodeOf is empty for an error that is no refusal.
func CodeOf(err error) Code {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.code
	}
	return ""
}
