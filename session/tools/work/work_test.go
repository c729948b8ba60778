package work

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"qwenaudio/agent"
	"qwenaudio/internal/api"
	"qwenaudio/session/tools"
)

func TestTheDefinitionsAreTerse(t *testing.T) {
	size := 0
	for _, tool := range Tools(nil, agent.Client{}) {
		encoded, err := json.Marshal(map[string]any{"name": tool.Name, "description": tool.Description, "parameters": tool.Parameters})
		if err != nil {
			t.Fatal(err)
		}
		size += len(encoded)
	}
	if size > 2000 {
		t.Errorf("they take %d bytes of every prompt", size)
	}
}

func TestWhichAttachmentsGoWithATask(t *testing.T) {
	earlier := []tools.File{{Name: "a.png", Path: "/a"}, {Name: "b.png", Path: "/b"}}
	lastTurn := []api.Message{{Role: api.User, Attachments: []string{"b.png"}}, {Role: api.Assistant}}
	for _, story := range []struct {
		files      []tools.File
		recent     []api.Message
		refs, want []string
	}{
		{files: earlier},
		{files: earlier, recent: lastTurn, want: []string{"b.png"}},
		{files: earlier, recent: lastTurn, refs: []string{"a.png"}, want: []string{"a.png"}},
		{files: append(earlier[:2:2], tools.File{Name: "c.png", Current: true}), recent: lastTurn, refs: []string{"input_1"}, want: []string{"a.png", "c.png"}},
	} {
		files, err := attached(&tools.Turn{Files: story.files, Recent: story.recent}, story.refs)
		var got []string
		for _, file := range files {
			got = append(got, file.Name)
		}
		if err != nil || !cmp.Equal(got, story.want) {
			t.Errorf("%+v gives %v, %v", story, got, err)
		}
	}
}
