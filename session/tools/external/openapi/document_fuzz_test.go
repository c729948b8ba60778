package openapi_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"qwenaudio/session/tools/external/openapi"
)

func FuzzNoDocumentOrArgumentLeavesTheHost(f *testing.F) {
	f.Add(`openapi: 3.1.0
paths:
  /pets/{id}:
    parameters: &all [{name: id, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}]
    get: {operationId: pet}
    put: {parameters: *all, requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}}}
components: {schemas: {Id: {type: string, nullable: true}, Pet: {allOf: [{properties: {kin: {$ref: "#/components/schemas/Pet"}}}]}}}
`, "../@other.example")
	f.Add(`{"openapi":"3.0.0","servers":[{"url":"{a}"}],"paths":{"/x":{"get":{"parameters":[{"name":"id","in":"query"}]}}}}`, "a&b")
	path := filepath.Join(f.TempDir(), "api.yaml")
	f.Fuzz(func(t *testing.T, document, id string) {
		if err := os.WriteFile(path, []byte(document), 0o600); err != nil {
			t.Fatal(err)
		}
		offered, _ := openapi.Load(path)
		argument, _ := json.Marshal(id)
		for _, operation := range offered.Operations {
			if operation.Problem != "" {
				continue
			}
			if !json.Valid(operation.Schema) || len(operation.Schema) > openapi.MaxSchemaBytes {
				t.Errorf("%s has the schema %s", operation.ID, operation.Schema)
			}
			request, err := operation.Request(t.Context(), "https://api.example", map[string]json.RawMessage{"id": argument})
			if err == nil && (request.URL.Host != "api.example" || request.URL.User != nil) {
				t.Errorf("%s calls %s", operation.ID, request.URL)
			}
		}
	})
}
