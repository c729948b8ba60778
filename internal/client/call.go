package client

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"

	"qwenaudio/internal/api"
)

// SetWorld replaces the World of later calls.
func (g *Gateway) SetWorld(world api.World) {
	g.worldMu.Lock()
	defer g.worldMu.Unlock()
	g.World = world
}

// Call sends body, and reads the JSON answer into answer; either may be nil. It launches the private gateway if need be.
func (g *Gateway) Call(ctx context.Context, method, path string, body, answer any) error {
	reply, err := g.Open(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer reply.Close()
	if answer == nil {
		return nil
	}
	return unreachable(json.NewDecoder(reply).Decode(answer))
}

// Open is Call for an answer that is read as it comes.
func (g *Gateway) Open(ctx context.Context, method, path string, body any) (reply io.ReadCloser, err error) {
	var content []byte
	if body != nil {
		if content, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	g.worldMu.Lock()
	world, _ := json.Marshal(g.World) // plain strings always encode
	g.worldMu.Unlock()
	header := http.Header{}
	header.Set("Content-Type", "application/json")
	header.Set(api.WorldHeader, base64.StdEncoding.EncodeToString(world))
	err = g.launched(ctx, func() (err error) {
		reply, err = g.send(ctx, method, path, header, content)
		return err
	})
	return reply, err
}

// fetch is Call for an answer of a known type.
func fetch[T any](ctx context.Context, g *Gateway, method, path string, body any) (answer T, err error) {
	err = g.Call(ctx, method, path, body, &answer)
	return answer, err
}
