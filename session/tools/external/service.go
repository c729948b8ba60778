package external

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"

	"golang.org/x/net/html/charset"

	"qwenaudio/internal/mcpclient"
	"qwenaudio/internal/transport"
	"qwenaudio/session/tools"
	"qwenaudio/session/tools/external/openapi"
)

// maxBodyBytes is more than any result holds, so that a secret is hidden before the text is cut.
const maxBodyBytes = 256 << 10

// A service is the link to an HTTP API. It has no connection to lose.
type service struct {
	base          string
	header        http.Header
	operations    map[string]openapi.Operation
	reads, writes http.RoundTripper // not clients, which would follow redirects
}

func (t target) openService() (link, []Offer, error) {
	api, err := openapi.Load(t.endpoint.Document)
	if err != nil {
		return nil, nil, err
	}
	shared := t.network.Client().Transport.(*http.Transport)
	// net/http sends some requests again when a connection that it reused breaks.
	fresh := shared.Clone()
	fresh.DisableKeepAlives = true
	s := &service{base: t.endpoint.BaseURL, header: t.endpoint.Header(), operations: map[string]openapi.Operation{}, reads: shared, writes: fresh}
	if s.base == "" {
		if s.base = api.Server; mcpclient.CheckURL(s.base) != nil || strings.Contains(s.base, "?") {
			return nil, nil, fmt.Errorf(`its document gives no https address (%q): name one with --base-url, or as "baseUrl"`, s.base)
		}
	}
	var offers []Offer
	for _, o := range api.Operations {
		offer := Offer{Name: o.ID, Description: o.Description, Schema: o.Schema, Writes: o.Writes(), SentTo: transport.OtherMachine(s.base), Problem: o.Problem}
		for _, name := range o.Headers {
			if s.header.Get(name) == "" {
				offer.Problem = fmt.Sprintf(`it needs the header %s in "headers"`, name)
			}
		}
		s.operations[o.ID], offers = o, append(offers, offer)
	}
	return s, offers, nil
}

func (s *service) call(ctx context.Context, tool string, given arguments, writes bool) (result, error) {
	operation, ok := s.operations[tool]
	if !ok || operation.Writes() && !writes { // the offer came from a kept catalog
		return result{}, errRetired
	}
	request, err := operation.Request(ctx, s.base, given)
	if err != nil {
		return result{}, tools.Errorf("invalid_arguments", "%s: %v", tool, err)
	}
	maps.Copy(request.Header, s.header)
	via := s.reads
	if writes {
		via, request.GetBody = s.writes, nil
	}
	response, err := via.RoundTrip(request)
	if err != nil {
		return result{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBodyBytes))
	answer := result{HTTPStatus: response.StatusCode, Truncated: err != nil || len(body) == maxBodyBytes}
	if status := response.StatusCode; status >= http.StatusMultipleChoices {
		answer.Code = "frontend_openapi_request_failed"
		answer.Retryable = status == http.StatusTooManyRequests || status >= http.StatusInternalServerError && !writes
	}
	answer.Structured, answer.Text = readBody(body, response.Header.Get("Content-Type"))
	return answer, nil
}

func readBody(body []byte, contentType string) (structured json.RawMessage, text string) {
	if !strings.HasPrefix(http.DetectContentType(body), "text/") && !strings.HasPrefix(contentType, "text/") {
		return nil, fmt.Sprintf("(The answer is not text but %s.)", contentType)
	}
	if encoding, _, declared := charset.DetermineEncoding(body, contentType); declared {
		body, _ = encoding.NewDecoder().Bytes(body)
	}
	if text = strings.ToValidUTF8(strings.TrimPrefix(string(body), "\ufeff"), "\ufffd"); json.Valid([]byte(text)) {
		return json.RawMessage(text), ""
	}
	return nil, text
}

func (*service) check(context.Context) error { return nil }

func (*service) close() {}
