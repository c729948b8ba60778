package openapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Request is the call with these arguments, under base. No argument can change its host, or lead to another path.
func (o Operation) Request(ctx context.Context, base string, arguments map[string]json.RawMessage) (*http.Request, error) {
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if !slices.ContainsFunc(o.parameters, func(p parameter) bool { return p.Name == name }) {
			return nil, fmt.Errorf("there is no argument %q", name)
		}
	}
	path, query := o.Path, url.Values{}
	var body []byte
	for _, p := range o.parameters {
		value := arguments[p.Name]
		if value == nil || string(value) == "null" {
			if p.Required {
				return nil, fmt.Errorf("the argument %q is required", p.Name)
			}
			continue
		}
		if p.In == bodyArgument {
			body = value
			continue
		}
		texts, err := asTexts(value)
		switch joined := strings.Join(texts, ","); {
		case err != nil:
			return nil, fmt.Errorf("the argument %q %w", p.Name, err)
		case p.In == "path" && leavesPath(joined):
			return nil, fmt.Errorf("the argument %q cannot be %q", p.Name, joined)
		case p.In == "path":
			path = strings.ReplaceAll(path, "{"+p.Name+"}", url.PathEscape(joined))
		case p.Explode == nil || *p.Explode:
			query[p.Name] = texts
		default:
			query.Set(p.Name, joined)
		}
	}
	request, err := http.NewRequestWithContext(ctx, o.Method, strings.TrimRight(base, "/")+path, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("its path is not a valid one")
	}
	maps.Copy(query, request.URL.Query())
	request.URL.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	request.Header.Set("Accept", "application/json, text/*;q=0.9, */*;q=0.1")
	if body != nil {
		request.Header.Set("Content-Type", o.bodyType)
	}
	return request, nil
}

// leavesPath also minds escaped slashes, which some servers read as real ones.
func leavesPath(value string) bool {
	segments := strings.FieldsFunc(value, func(r rune) bool { return r == '/' || r == '\\' })
	return len(segments) == 0 || slices.Contains(segments, ".") || slices.Contains(segments, "..")
}

// asTexts spells a string, number or boolean, or a list of them.
func asTexts(value json.RawMessage) (texts []string, err error) {
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil {
		items = []json.RawMessage{value}
	}
	for _, item := range items {
		if item[0] == '{' || item[0] == '[' {
			return nil, errors.New("must be a string, a number, a boolean or a list of them")
		}
		text := string(item)
		_ = json.Unmarshal(item, &text) // only a string has quotes to lose
		texts = append(texts, text)
	}
	return texts, nil
}
