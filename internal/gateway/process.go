package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"qwenaudio/internal/api"
	"qwenaudio/internal/attach"
	"qwenaudio/internal/usage"
)

// processPath is CoPaw's route: one typed turn, answered in server-sent events.
const processPath = "/api/agent/process"

type processRequest struct {
	SessionID string `json:"session_id"`
	Input     []struct {
		Role    api.Role       `json:"role"`
		Content []processInput `json:"content"`
	} `json:"input"`
}

type processInput struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	ImageURL string `json:"image_url"`
	FileURL  string `json:"file_url"`
	Filename string `json:"filename"`
}

func (request processRequest) parts() (parts []api.Part, err error) {
	for _, message := range request.Input {
		if message.Role != api.User && message.Role != "" {
			return nil, errors.New("input takes only the user's messages: the gateway keeps the rest, by session_id")
		}
		for _, content := range message.Content {
			switch address := cmp.Or(content.ImageURL, content.FileURL); content.Type {
			case "text":
				parts = append(parts, api.Part{Type: "text", Text: content.Text})
			case "image", "file":
				part := api.Part{Type: "file", Filename: content.Filename, URL: address}
				if data, ok := strings.CutPrefix(address, "data:"); ok {
					part.MIME, _, _ = strings.Cut(data, ";")
				}
				parts = append(parts, part)
			default:
				return nil, fmt.Errorf("content must be text, image or file, not %.40q", content.Type)
			}
		}
	}
	text, files, err := attach.Unpack(parts)
	if err == nil && strings.TrimSpace(text) == "" && len(files) == 0 {
		err = errors.New("the input is empty")
	}
	return parts, err
}

func (g *gateway) serveProcess(w http.ResponseWriter, r *http.Request) {
	var request processRequest
	if !readBodyUpTo(w, r, &request, api.MaxFrameBytes) {
		return
	}
	parts, err := request.parts()
	if err != nil {
		refuse(w, http.StatusBadRequest, err)
		return
	}
	out := newStream(w, r)
	defer out.drop()
	p, err := g.newPeer(cmp.Or(request.SessionID, uuid.NewString()), false, out.Push)
	if err != nil {
		refuse(w, http.StatusBadRequest, err)
		return
	}
	defer p.close()

	id := uuid.NewString()
	run := &processRun{out: out, messageID: "msg_" + id, response: processEvent{
		Object: "response", ID: "response_" + id, SessionID: p.sessionID, CreatedAt: time.Now().Unix(),
	}}
	p.handle(api.Event{Type: api.Connect, Hello: &api.Hello{TextOnly: true, NoDevice: true}})
	record := p.client.Used // which nothing reads before a turn
	p.client.Used = func(model string, tokens usage.Tokens) {
		record(model, tokens)
		run.count(tokens)
	}
	p.handle(api.Event{Type: api.InputMessage, TurnID: id, Parts: parts})
	run.begin()
	for event := range out.events() {
		if event.TurnID == id && run.follow(event) {
			return
		}
	}
}
