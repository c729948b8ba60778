package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/coder/websocket"
)

// Fault is a failure on the service's side.
type Fault int

// The faults up to WrongModel are fatal.
const (
	BadKey Fault = iota + 1
	NoQuota
	Arrears
	AccessDenied
	WrongModel
	Throttled
	Filtered // by the content filter
	ServerError
)

// refusal is an error event.
type refusal struct {
	kind, code, param, message string
	violation                  bool // a correct client never provokes it
}

// mistake is a refusal that is the client's fault.
func mistake(code, param, format string, args ...any) *refusal {
	return &refusal{code: code, param: param, message: fmt.Sprintf(format, args...), violation: true}
}

// excusedIf makes a mistake a lost race, or something else that a client cannot know.
func (r *refusal) excusedIf(excused bool) *refusal {
	r.violation = !excused
	return r
}

func (c *conn) refuse(event string, r *refusal) {
	if r == nil {
		return
	}
	if r.violation {
		c.violate("%s: %s", event, r.message)
	}
	if c.is(dashScope) {
		// Its refusals can be told apart by their message only.
		r.code, r.param = pick(c.has(OtherWording), "", "invalid_value"), cmp.Or(r.param, event)
	}
	c.sendError(*r)
}

func (c *conn) sendError(r refusal) {
	body := object{"type": cmp.Or(r.kind, "invalid_request_error"), "message": r.message}
	optional := object{"code": r.code, "param": r.param, "event_id": pick(c.is(OpenAI), c.clientEvent, "")}
	for name, value := range optional {
		if value != "" {
			body[name] = value
		}
	}
	if c.is(SpeechToSpeech) {
		body["type"], body["code"] = r.code, nil
	}
	c.send("error", object{"error": body})
}

// describe is a fault's HTTP status and its error in this dialect.
func (s *Server) describe(fault Fault) (int, refusal) {
	f := map[Fault]struct {
		status                             int
		dashScope, snake, openAI, sentence string
	}{
		BadKey:       {pick(s.has(Forbidden), 403, 401), "InvalidApiKey", "invalid_api_key", "invalid_api_key", "Invalid API-key provided."},
		NoQuota:      {pick(s.is(OpenAI), 429, 403), "AllocationQuota.FreeTierOnly", "allocation_quota.free_tier_only", "insufficient_quota", "The quota has been exhausted."},
		Arrears:      {pick(s.is(OpenAI), 429, 400), "Arrearage", "arrearage", "insufficient_quota", "The account is not in good standing."},
		AccessDenied: {403, "AccessDenied", "access_denied", "model_not_found", "Access denied."},
		WrongModel:   {404, "ModelNotFound", "model_not_found", "model_not_found", "The model does not exist."},
		Throttled:    {429, "Throttling", "Throttling.RateQuota", "rate_limit_exceeded", "Requests rate limit exceeded."},
		Filtered:     {400, "DataInspectionFailed", "data_inspection_failed", "content_filter", "The data may contain inappropriate content."},
		ServerError:  {503, "InternalError", "internal_error", "server_error", "The server had an error."},
	}[fault]
	code := pick(s.is(dashScope), pick(s.has(OtherWording), f.snake, f.dashScope), f.openAI)
	return f.status, refusal{kind: pick(fault == ServerError, "server_error", "invalid_request_error"), code: code, message: f.sentence}
}

func (s *Server) refusesLate(fault Fault) bool {
	return fault <= WrongModel && s.has(LateRefusal) || fault == WrongModel && (s.has(WrongModelUntyped) || s.has(WrongModelCloses))
}

func (s *Server) refuseUpgrade(w http.ResponseWriter, fault Fault) {
	status, r := s.describe(fault)
	body := object{"code": r.code, "message": r.message}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(pick(s.is(dashScope), body, object{"error": body}))
}

func (c *conn) failAtStart(fault Fault) {
	switch {
	case fault == WrongModel && c.has(WrongModelUntyped):
		c.write([]byte(`{"code":"InvalidParameter","message":"Model not exist."}`))
		c.close(websocket.StatusNormalClosure, "")
	case fault == WrongModel && c.has(WrongModelCloses):
		c.send("session.created", object{"session": c.session})
		c.close(websocket.StatusInvalidFramePayloadData, "")
	default:
		c.fail(fault)
	}
}

func (c *conn) fail(fault Fault) {
	_, r := c.describe(fault)
	if c.is(SpeechToSpeech) {
		r.code = "response_failed"
	}
	c.sendError(r)
	switch {
	case fault <= WrongModel && c.is(hosted):
		c.close(websocket.StatusPolicyViolation, "")
	case fault == ServerError && c.is(dashScope):
		c.close(websocket.StatusInternalError, "")
	}
}

func (c *conn) closeIdle() {
	code := websocket.StatusInvalidFramePayloadData
	switch {
	case !c.is(dashScope):
		code = websocket.StatusGoingAway
	case c.has(IdleCode):
		c.sendError(refusal{code: "response_idle_timeout", message: "The session timed out."})
	case c.has(UserIdle):
		c.sendError(refusal{code: "user_idle_timeout", message: "Your session was closed because no user input was received for 180 seconds."})
	case !c.has(BareIdle):
		seconds := pick(c.has(OtherWording), 300, 180)
		c.sendError(refusal{message: fmt.Sprintf("Your session was closed because no response was generated for %d seconds.", seconds)})
		code = websocket.StatusNormalClosure
	}
	c.close(code, "")
}

func (c *conn) expire() {
	if c.is(OpenAI) {
		c.sendError(refusal{code: "session_expired", message: "Your session hit the maximum duration of 60 minutes."})
	}
	c.close(websocket.StatusGoingAway, "")
}
