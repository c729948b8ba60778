package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"qwenaudio/internal/plain"
)

var (
	errTooLarge = errors.New("too large")
	metaCharset = pattern(`(?i)<meta[^<>]+charset[^<>]*>`)
)

func newRequest(ctx context.Context, address *url.URL, accept string) *http.Request {
	request := &http.Request{Method: http.MethodGet, URL: address, Header: http.Header{"Accept": {accept}, "User-Agent": {userAgent}}}
	return request.WithContext(ctx)
}

// readText reads a body of at most limit bytes, once net/http has undone its gzip.
func readText(response *http.Response, limit int64) (string, error) {
	if coding := response.Header.Get("Content-Encoding"); coding == "br" || coding == "zstd" || coding == "deflate" {
		return "", fmt.Errorf("it is compressed with %s, which was not asked for", coding)
	}
	if response.ContentLength > limit {
		return "", errTooLarge
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, limit+1))
	if int64(len(body)) > limit {
		return "", errTooLarge
	}
	if err != nil {
		return "", err
	}
	return decode(body, response.Header.Get("Content-Type")), nil
}

// decode goes by a byte order mark, the header or a meta element, in that order, and otherwise takes what is valid as UTF-8.
func decode(body []byte, contentType string) string {
	encoding, name, certain := charset.DetermineEncoding(body, contentType)
	// That is its guess when the first KiB tells it nothing.
	if !certain && name == "windows-1252" {
		if utf8.Valid(body) {
			return plain.Decode(body)
		}
		encoding, _, _ = charset.DetermineEncoding(metaCharset().Find(body), "")
	}
	decoded, _ := encoding.NewDecoder().Bytes(body) // what cannot be decoded is replaced
	return plain.Decode(decoded)
}
