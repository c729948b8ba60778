package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/transport"
	"qwenaudio/session/tools"
)

const (
	maxPageBytes      = 1 << 20
	maxPageCharacters = 40_000
)

var (
	htmlTypes = []string{"text/html", "application/xhtml+xml"}
	textTypes = []string{"text/plain", "text/markdown", "text/csv", "text/xml", "application/xml", "application/json",
		"application/rss+xml", "application/atom+xml"}
)

type fetcher struct {
	guard guard
	room  int // bytes of text in a result
}

// A page is what an address led to.
type page struct {
	address         *url.URL
	mediaType, body string
}

type fetchResult struct {
	Status string `json:"status"`
	mark
	URL       string `json:"url"`
	Title     string `json:"title"`
	MediaType string `json:"media_type"`
	Content   string `json:"content"`
	Truncated bool   `json:"truncated,omitempty"`
	Notice    string `json:"notice"`
}

func (f fetcher) tool() tools.Tool {
	return tools.Tool{
		Name:        "fetch_url",
		Description: "Read a public web page. Mark each claim with the result's number, as [1].",
		Parameters:  json.RawMessage(`{"type":"object","properties":{"url":{"type":"string"}},"required":["url"]}`),
		Outside:     true,
		Run:         f.run,
		Confirm:     confirmFetch,
		Show: func(call tools.Call) (string, string) {
			address, err := addressOf(call)
			if err != nil {
				return "", ""
			}
			return address.String(), plain.Line(transport.OtherMachine(address.String()))
		},
	}
}

func addressOf(call tools.Call) (*url.URL, error) {
	address, err := parseAddress(tools.Arguments[struct{ URL string }](call).URL)
	if err == nil && len(address.String()) > maxAddress {
		return nil, tools.Errorf("invalid_url", "The address has over %d characters.", maxAddress)
	}
	return address, err
}

// confirmFetch asks about an address that outside text may have had the model compose, since it could
// carry the user's data. Not even its name is looked up before the answer.
func confirmFetch(call tools.Call) *api.Authorization {
	address, err := addressOf(call)
	if err != nil || !call.Unprompted || vouchedFor(address, call) {
		return nil
	}
	return &api.Authorization{Category: "read", Subject: plain.Line(address.Hostname()), Summary: address.String()}
}

func (f fetcher) run(ctx context.Context, call tools.Call) (any, error) {
	asked, err := addressOf(call)
	if err != nil {
		return nil, err
	}
	got, err := f.follow(ctx, asked)
	if err != nil {
		return nil, err
	}
	source, err := got.read()
	if err != nil {
		return nil, err
	}
	// A search result that has moved keeps its number.
	final := got.address.String()
	if source.URL = final; listed(asked, call.Sources.All()) || len(final) > maxAddress {
		source.URL = asked.String()
	}
	cited, _ := call.Sources.Cite(source)
	content := fit(plain.Clip(source.Text, maxPageCharacters), f.room)
	return fetchResult{
		Status: "ok", mark: mark{cited.ID, cited.Number}, URL: plain.Clip(final, maxAddress), Title: cited.Title,
		MediaType: got.mediaType, Content: content, Truncated: content != source.Text, Notice: tools.Untrusted,
	}, nil
}

func (f fetcher) follow(ctx context.Context, address *url.URL) (page, error) {
	for range maxRedirects + 1 {
		got, next, err := f.request(ctx, address)
		if next == nil {
			return got, err
		}
		if address, err = asSent(next); err != nil {
			return page{}, err
		}
	}
	return page{}, tools.Errorf("too_many_redirects", "The address redirects more than %d times.", maxRedirects)
}

// request returns a page, or the address that it has moved to.
func (f fetcher) request(ctx context.Context, address *url.URL) (got page, next *url.URL, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	response, err := f.guard.send(newRequest(ctx, address, "text/html, text/*;q=0.9, */*;q=0.5"))
	if err == nil {
		defer response.Body.Close()
		if next, err := response.Location(); err == nil && response.StatusCode/100 == 3 {
			return page{}, next, nil
		}
		got, err = pageOf(response)
	}
	host := reason(address.Hostname())
	switch {
	case err == nil || isWorded(err):
		return got, nil, err
	case errors.Is(err, errTooLarge):
		return page{}, nil, tools.Errorf("response_too_large", "The page at %s is over the limit of %d MiB.", host, maxPageBytes>>20)
	case ctx.Err() != nil:
		return page{}, nil, passing("fetch_timeout", host+" did not answer in time.")
	}
	return page{}, nil, passing("fetch_failed", fmt.Sprintf("The page at %s could not be fetched: %s.", host, reason(err.Error())))
}

func pageOf(response *http.Response) (page, error) {
	address := response.Request.URL
	if status := response.StatusCode; status/100 != 2 {
		return page{}, &tools.Error{
			Code: "http_error", Retryable: status == http.StatusTooManyRequests || status/100 == 5,
			Message: strings.TrimSpace(fmt.Sprintf("%s answered HTTP %d %s", reason(address.Hostname()), status, http.StatusText(status))) + ".",
		}
	}
	mediaType, _, _ := mime.ParseMediaType(cmp.Or(response.Header.Get("Content-Type"), "text/plain"))
	if !slices.Contains(htmlTypes, mediaType) && !slices.Contains(textTypes, mediaType) {
		return page{}, tools.Errorf("unsupported_content_type", "Only web pages and text can be read, and this is %s.", cmp.Or(reason(mediaType), "of no known type"))
	}
	body, err := readText(response, maxPageBytes)
	return page{address, mediaType, body}, err
}
