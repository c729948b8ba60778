package intent

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"testing"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/models"
	"qwenaudio/internal/speech"
	"qwenaudio/internal/testkit/tiny"
	"qwenaudio/session/tools"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == speech.WorkerCommand {
		speech.ServeWorker()
	}
	m.Run()
}

// now is a Wednesday morning, four days before the clocks go forward.
var now = func() time.Time {
	zone, _ := time.LoadLocation("America/New_York")
	return time.Date(2027, time.March, 10, 10, 0, 0, 0, zone)
}()

// newRouter has every built-in tool, and no embedding model.
func newRouter() Router {
	r := Router{
		Scene: Scene{Now: now, Lists: func() []string { return nil }, Tasks: func() []api.Task { return nil }},
		Model: func(context.Context) *Model { return nil },
	}
	for _, name := range []string{clockTool, remindTool, notesTool, memoryTool, recallTool, searchTool, fetchTool, spawnTool, statusTool, cancelTool, manageTool, consentTool} {
		r.Tools = append(r.Tools, tools.Tool{Name: name, Parameters: json.RawMessage(`{}`)})
	}
	return r
}

func embedderOf(t *testing.T, kit models.Kit) Embed {
	worker, err := speech.Start(t.Context(), kit.Speech.EmbedderOnly(), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(worker.Close)
	return worker.Embed
}

func withRealModel(t *testing.T, r Router) Router {
	model, err := Learn(t.Context(), embedderOf(t, tiny.Kit(t)), false, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r.Model = func(context.Context) *Model { return model }
	return r
}
