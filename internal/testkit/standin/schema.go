package standin

import (
	"errors"
	"io/fs"
	"os"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"qwenaudio/internal/testkit"
)

// The roots of OpenAI's schema.
const (
	clientSchema = "RealtimeClientEvent"
	serverSchema = "RealtimeServerEvent"
)

// fixture is the path of a file of OpenAI's, kept beside the checkout and not in it.
func fixture(name string) string { return testkit.Path("..", "shared", "fixtures", "realtime", name) }

// officialSchemas is empty where the file is absent.
var officialSchemas = sync.OnceValues(func() (map[string]*jsonschema.Schema, error) {
	path := fixture("openai-realtime-schemas.json")
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	compiler, schemas := jsonschema.NewCompiler(), map[string]*jsonschema.Schema{}
	for _, root := range []string{clientSchema, serverSchema} {
		schema, err := compiler.Compile(path + "#/components/schemas/" + root)
		if err != nil {
			return nil, err
		}
		schemas[root] = schema
	}
	return schemas, nil
})

// checkOfficial validates against the root's branch for the event's type, so that the error is about that type.
func checkOfficial(root string, event object) error {
	schemas, err := officialSchemas()
	if schemas == nil {
		return err
	}
	for _, branch := range schemas[root].AnyOf {
		if branch.Ref.Properties["type"].Validate(event["type"]) == nil {
			return branch.Validate(event)
		}
	}
	return schemas[root].Validate(event)
}
