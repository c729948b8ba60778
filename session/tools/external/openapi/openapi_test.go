package openapi_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qwenaudio/session/tools/external/openapi"
)

const shop = `
openapi: 3.0.3
servers: [{url: "https://{region}.example.com/v1", variables: {region: {default: eu}}}]
paths:
  x-internal: true
  /items/{id}:
    parameters: &which
      - $ref: '#/components/parameters/id'
      - {name: tag, in: query, schema: {type: string}}
    get:
      operationId: getItem
      parameters:
        - {name: tag, in: query, schema: {type: array}}
        - {name: only, in: query, explode: false, schema: {type: array, items: {enum: [2024-01-31]}}}
        - {name: filter, in: query, style: deepObject, schema: {type: object}}
        - {name: X-Trace, in: header}
    patch:
      operationId: getItem
      requestBody: {required: true, content: {application/merge-patch+json: {schema: {$ref: '#/components/schemas/Item'}}}}
  /old/{id}:
    get: {operationId: aliased, parameters: *which}
  /files:
    post: {operationId: upload, requestBody: {required: true, content: {image/png: {}}}}
    put: {operationId: outside, requestBody: {$ref: 'other.yaml#/body'}}
    delete: {operationId: dangling, parameters: [{$ref: '#/components/parameters/none'}]}
    get: {operationId: circle, parameters: [{$ref: '#/components/parameters/circle'}]}
components:
  parameters:
    id: {name: id, in: path, description: Which one, schema: {type: string}}
    circle: {$ref: '#/components/parameters/circle'}
  schemas:
    Item:
      type: object
      required: [made, price]
      properties:
        made: {type: string, readOnly: true}
        price: {type: number, minimum: 0, exclusiveMinimum: true, nullable: true, example: 3, x-unit: EUR}
        parts: {type: array, items: {$ref: '#/components/schemas/Item'}}
`

func load(t *testing.T, document string) (map[string]openapi.Operation, string, error) {
	path := filepath.Join(t.TempDir(), "api")
	if err := os.WriteFile(path, []byte(document), 0o600); err != nil {
		t.Fatal(err)
	}
	api, err := openapi.Load(path)
	operations := map[string]openapi.Operation{}
	for _, operation := range api.Operations {
		operations[operation.ID] = operation
	}
	return operations, api.Server, err
}

func TestOperationsBecomeSchemas(t *testing.T) {
	operations, server, err := load(t, "\ufeff"+strings.ReplaceAll(shop, "\n", "\r\n"))
	if err != nil || server != "https://eu.example.com/v1" || len(operations) != 7 {
		t.Fatalf("%v, %q, %+v", err, server, operations)
	}
	for id, want := range map[string]string{
		"getItem": `{"properties":{"id":{"description":"Which one","type":"string"},"only":{"items":{"enum":["2024-01-31"]},"type":"array"},` +
			`"tag":{"items":{},"type":"array"}},"required":["id"],"type":"object"}`,
		"patch_items_id": `"body":{"properties":{"parts":{"items":{},"type":"array"},"price":{"exclusiveMinimum":0,"type":["number","null"]}},"required":["price"],"type":"object"}`,
		"aliased":        `"required":["id"]`,
		"upload":         "its body is not JSON",
		"outside":        "refers to another file",
		"dangling":       "not in the document",
		"circle":         "circle",
	} {
		if got := string(operations[id].Schema) + operations[id].Problem; !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", id, got, want)
		}
	}
}

func TestArgumentsBecomeRequests(t *testing.T) {
	operations, server, _ := load(t, shop)
	for _, c := range []struct{ id, arguments, want string }{
		{"getItem", `{"id":12345678901234567890,"tag":["a b","c&d"],"only":[1,true]}`, "GET https://eu.example.com/v1/items/12345678901234567890?only=1%2Ctrue&tag=a%20b&tag=c%26d"},
		{"getItem", `{"id":"a/b?c#{id}","tag":null}`, "/v1/items/a%2Fb%3Fc%23%7Bid%7D "},
		{"patch_items_id", `{"id":"1","body":{"price":2}}`, `/v1/items/1 application/merge-patch+json {"price":2}`},
		{"getItem", `{"id":".."}`, `"id" cannot be`},
		{"getItem", `{"id":"../files"}`, `"id" cannot be`},
		{"getItem", `{"id":""}`, `"id" cannot be`},
		{"getItem", `{"id":{}}`, `"id" must be a string`},
		{"getItem", `{}`, `"id" is required`},
		{"getItem", `{"id":1,"filter":1}`, `no argument "filter"`},
	} {
		var arguments map[string]json.RawMessage
		_ = json.Unmarshal([]byte(c.arguments), &arguments)
		request, err := operations[c.id].Request(t.Context(), server+"/", arguments)
		got := fmt.Sprint(err)
		if err == nil {
			body, _ := io.ReadAll(request.Body)
			got = fmt.Sprintf("%s %s %s %s", request.Method, request.URL, request.Header.Get("Content-Type"), body)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.arguments, got, c.want)
		}
	}
}

func TestLargeSchemasAreShortenedOrRefused(t *testing.T) {
	document := `{"openapi":"3.1.0","paths":{"\/a":{
		"put":{"operationId":"wordy","requestBody":{"content":{"application/json":{"schema":{"type":"object","description":"` + strings.Repeat("so ", 6000) + `"}}}}},
		"post":{"operationId":"doubling","requestBody":{"content":{"application/json":{"schema":{"$ref":"#/s/0"}}}}}}},"s":{`
	var schemas strings.Builder
	for i := range 20 {
		fmt.Fprintf(&schemas, `"%d":{"anyOf":[{"$ref":"#/s/%[2]d"},{"$ref":"#/s/%[2]d"}]},`, i, i+1)
	}
	operations, _, err := load(t, document+schemas.String()+`"20":true}}`)
	if wordy := string(operations["wordy"].Schema); err != nil || !strings.Contains(wordy, `"body":{"type":"object"}`) || operations["doubling"].Problem != "its schema is too large" {
		t.Errorf("%v: %.300v", err, operations)
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for document, want := range map[string]string{
		`{"swagger":"2.0"}`:        "convert it to OpenAPI 3",
		"<html>Sign in</html>":     "not an OpenAPI document",
		"":                         "not an OpenAPI document",
		`{"openapi":"3.0.0","pa`:   "not an OpenAPI document",
		strings.Repeat(" ", 5<<20): "limit",
	} {
		if _, _, err := load(t, document); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", document, err, want)
		}
	}
}
