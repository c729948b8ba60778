// Package tools holds what a voice may call.
package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// timeLimit bounds one call.
const timeLimit = 30 * time.Second

// A Tool is one thing that the model can ask for.
type Tool struct {
	Name        string
	Description string
	Parameters  json.RawMessage // a JSON schema
	// Run returns a value that encodes as a JSON object.
	Run func(ctx context.Context, arguments json.RawMessage) (any, error)
}

// A Set is the tools of one turn.
type Set []Tool

// A Result is what the model is told of a call.
type Result struct {
	JSON   string
	Failed bool
}

// Run calls the named tool. Whatever happens, there is a result.
func (s Set) Run(ctx context.Context, name, arguments string) Result {
	for _, tool := range s {
		if tool.Name != name {
			continue
		}
		ctx, cancel := context.WithTimeout(ctx, timeLimit)
		defer cancel()
		value, err := tool.Run(ctx, json.RawMessage(arguments))
		var encoded []byte
		if err == nil {
			encoded, err = json.Marshal(value)
		}
		if err != nil {
			return Failure("tool_failed", err.Error())
		}
		return Result{JSON: string(encoded)}
	}
	return Failure("unsupported_tool", fmt.Sprintf("There is no tool named %q.", name))
}

// Failure is the result of a call that did not work.
func Failure(code, message string) Result {
	encoded, _ := json.Marshal(struct {
		Status  string `json:"status"`
		Error   bool   `json:"error"`
		Code    string `json:"error_code"`
		Message string `json:"user_message"`
	}{"failed", true, code, message})
	return Result{JSON: string(encoded), Failed: true}
}
