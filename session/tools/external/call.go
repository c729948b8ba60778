package external

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"qwenaudio/session/tools"
)

// limits are what a call must know of its tool's policy.
type limits struct {
	writes   bool
	maxBytes int
	timeout  time.Duration
}

// call sends a write once at most. Only a read is tried again, on a new link.
func (s *server) call(ctx context.Context, tool string, given arguments, limits limits) (any, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.pool.life, cancel)()
	answer, sent, err := s.try(ctx, tool, given, limits)
	if _, lost := errors.AsType[lostError](err); lost && (!sent || !limits.writes) {
		answer, sent, err = s.try(ctx, tool, given, limits)
	}
	if failure, refused := errors.AsType[*tools.Error](err); refused {
		return nil, failure
	}
	switch {
	case err == nil:
		return answer.fit(s.secrets, limits.maxBytes)
	case sent && limits.writes:
		return nil, tools.Errorf("external_tool_unavailable", "%s: %s. The call may have taken effect: do not repeat it unless the user asks.", s.name, s.reason(err))
	}
	return nil, &tools.Error{Code: "external_tool_unavailable", Message: s.name + ": " + s.reason(err), Retryable: true}
}

// try reports whether the server may have got the call.
func (s *server) try(ctx context.Context, tool string, given arguments, limits limits) (answer result, sent bool, err error) {
	a, err := s.connected(ctx)
	if err != nil {
		return result{}, false, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limits.timeout, fmt.Errorf(`it did not answer within %v ("timeoutMs")`, limits.timeout))
	defer cancel()
	if limits.writes {
		err = a.link.check(ctx)
	}
	if sent = err == nil; sent {
		answer, err = a.link.call(ctx, tool, given, limits.writes)
	}
	if err != nil && ctx.Err() != nil {
		return result{}, sent, context.Cause(ctx)
	}
	if _, lost := errors.AsType[lostError](err); lost {
		a.end(err)
	}
	return answer, sent && !unreached(err), err
}

// unreached reports a request that never got a connection.
func unreached(err error) bool {
	failed, ok := errors.AsType[*net.OpError](err)
	return ok && failed.Op == "dial"
}
