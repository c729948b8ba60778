package backend

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"

	acp "github.com/coder/acp-go-sdk"
)

const (
	// maxLine bounds one message from an agent.
	maxLine = 64 << 20
	// maxSDKLine is safely under the size at which the SDK hangs up.
	maxSDKLine = 8 << 20
)

// A message is one line of JSON-RPC.
type message struct {
	ID     json.RawMessage `json:"id,omitempty"`
	Method string          `json:"method,omitempty"`
	Params json.RawMessage `json:"params,omitempty"`
}

// connect puts our own reader before the SDK's, which hangs up on a burst of
// notifications or a long line. Ours handles each update before it reads the
// next, so an agent that writes too fast just waits, and nothing is lost.
func (p *process) connect(stdin io.Writer, stdout io.Reader) {
	forSDK, toSDK := io.Pipe()
	p.conn = acp.NewConnection(p.answer, stubborn{stdin}, forSDK)
	p.conn.SetLogger(slog.New(slog.DiscardHandler)) // it would log whole messages
	go func() {
		defer toSDK.Close()
		defer close(p.hungUp)
		lines := bufio.NewReaderSize(stdout, 64<<10)
		for {
			line, whole, err := readLine(lines)
			switch {
			case whole:
				p.route(line, toSDK)
			case bytes.Contains(line[:256], []byte(acp.ClientMethodSessionUpdate)):
				p.log.Warn("agent.update_too_long")
			default:
				p.end(failf(codeProtocol, "%s sent a message over the limit of %d MiB", p.agent.Label, maxLine>>20))
			}
			if err != nil {
				return
			}
		}
	}()
}

// stubborn hides a broken pipe from the SDK. The request then fails when the agent hangs up, and we can say why it did.
type stubborn struct{ io.Writer }

func (s stubborn) Write(data []byte) (int, error) {
	_, _ = s.Writer.Write(data)
	return len(data), nil
}

// readLine keeps only the start of a line that is over maxLine.
func readLine(from *bufio.Reader) (line []byte, whole bool, err error) {
	for {
		part, err := from.ReadSlice('\n')
		if len(line) <= maxLine {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, len(line) <= maxLine, err
		}
	}
}

func (p *process) route(line []byte, toSDK io.Writer) {
	defer p.survive()
	var m message
	switch {
	case json.Unmarshal(line, &m) != nil || m.ID == nil && m.Method == "":
		_, _ = p.output.Write(line) // a banner, or a complaint
		return
	case m.Method == acp.ClientMethodSessionUpdate:
		p.update(m.Params)
		return
	case m.ID == nil && m.Method != acp.ProtocolMethodCancelRequest:
		return
	case len(line) > maxSDKLine && m.Method == "":
		line = fmt.Appendf(nil, `{"id":%s,"error":{"code":-32603,"message":"its answer is over the limit of %d MiB"}}`+"\n", m.ID, maxSDKLine>>20)
	case len(line) > maxSDKLine:
		m.Params = p.park(m.Params)
		line, _ = json.Marshal(m)
		line = append(line, '\n')
	}
	_, _ = toSDK.Write(line)
}

// park keeps the parameters of a long request, and returns a ticket for them that can pass through the SDK.
func (p *process) park(params []byte) (ticket []byte) {
	ticket = fmt.Appendf(nil, "%q", rand.Text())
	p.mu.Lock()
	defer p.mu.Unlock()
	p.parked[string(ticket)] = params
	return ticket
}

func (p *process) unpark(params []byte) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	parked, ok := p.parked[string(params)]
	if !ok {
		return params
	}
	delete(p.parked, string(params))
	return parked
}

// answer serves the agent's requests. We offer it neither files nor terminals, though some ask anyway.
func (p *process) answer(ctx context.Context, method string, params json.RawMessage) (reply any, _ *acp.RequestError) {
	params = p.unpark(params)
	if method != acp.ClientMethodSessionRequestPermission {
		return nil, acp.NewMethodNotFound(method)
	}
	reply = outcomeOf("") // stands if there is a panic
	defer p.survive()
	return outcomeOf(p.permit(ctx, params)), nil
}

// survive keeps one odd message from ending the gateway and every task in it.
func (p *process) survive() {
	if cause := recover(); cause != nil {
		p.log.Error("agent.message_panicked", "message", fmt.Sprint(cause), "stack", string(debug.Stack()))
	}
}
