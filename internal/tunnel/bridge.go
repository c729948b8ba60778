package tunnel

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/coder/websocket"
	"github.com/hashicorp/yamux"

	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
	"qwenaudio/internal/wire"
)

// Serve is the far end. It is a client of the gateway that open gives, whose World replaces the
// caller's in all that it passes on; so neither machine's settings reach the other.
func Serve(ctx context.Context, input io.ReadCloser, output io.Writer, open func(Request) (*client.Gateway, Greeting, error)) error {
	reader := newReader(input)
	var request Request
	if err := readLine(reader, &request); err != nil {
		return errors.Join(err, writeLine(output, Greeting{Error: err.Error()}))
	}
	gateway, greeting, err := open(request)
	if err != nil {
		return writeLine(output, Greeting{Error: err.Error()})
	}
	if err := writeLine(output, greeting); err != nil {
		return err
	}
	session, _ := yamux.Server(pipes{reader, output, input}, multiplexing()) // the settings are valid
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+api.RealtimePath, bridge{gateway}.relaySocket)
	routes.HandleFunc("/", bridge{gateway}.relayCall)
	go http.Serve(streams{session}, routes) //nolint:errcheck // ends with the session
	select {
	case <-session.CloseChan():
	case <-ctx.Done():
	}
	return nil
}

type bridge struct{ gateway *client.Gateway }

func (b bridge) relayCall(w http.ResponseWriter, r *http.Request) {
	content, err := io.ReadAll(http.MaxBytesReader(w, r.Body, api.MaxFrameBytes))
	if err != nil {
		refuse(w, err)
		return
	}
	var body any
	if len(content) > 0 {
		body = json.RawMessage(content)
	}
	reply, err := b.gateway.Open(r.Context(), r.Method, r.URL.RequestURI(), body)
	if err != nil {
		refuse(w, err)
		return
	}
	defer reply.Close()
	if _, err := io.Copy(flushing{w}, reply); err != nil {
		panic(http.ErrAbortHandler) // so that half an answer is not taken for the whole
	}
}

// flushing passes on a stream of events as they come.
type flushing struct{ to http.ResponseWriter }

func (f flushing) Write(content []byte) (int, error) {
	written, err := f.to.Write(content)
	return written, cmp.Or(err, http.NewResponseController(f.to).Flush())
}

func (b bridge) relaySocket(w http.ResponseWriter, r *http.Request) {
	gateway, err := b.gateway.Dial(r.Context(), r.URL.Query().Get("sessionId"))
	if err != nil {
		refuse(w, err)
		return
	}
	defer gateway.Close()
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	caller := wire.ForGateway(socket)
	go func() {
		defer caller.Close()
		for event, err := gateway.Receive(); err == nil; event, err = gateway.Receive() {
			caller.Send(event)
		}
	}()
	for event, err := caller.Receive(); err == nil; event, err = caller.Receive() {
		if event.Type == api.Connect && event.Hello != nil {
			caller.UseBinaryAudio(event.BinaryAudio)
			world := b.gateway.World
			world.Locale = cmp.Or(event.Locale, world.Locale)
			event.World = world
		}
		gateway.Send(event)
	}
}

func refuse(w http.ResponseWriter, err error) {
	w.WriteHeader(cmp.Or(client.Status(err), http.StatusBadGateway))
	_ = json.NewEncoder(w).Encode(api.Failure{Error: err.Error()}) // the caller may have gone
}
