package web

import (
	"net/url"
	"testing"
	"unicode/utf8"

	"qwenaudio/internal/plain"
)

func FuzzAnyPageReadsAsPlainText(f *testing.F) {
	f.Add([]byte(`<meta charset="gbk"><title>T</title><article><p><b><a href="/x">One&#27;[2J, two.<table><td><code>x</p><script>no</script>`), "text/html")
	f.Add([]byte("[a](https://example.org/a) <https://example.org/b> \xff"), "text/html; charset=utf-16le")
	f.Fuzz(func(t *testing.T, body []byte, contentType string) {
		text := decode(body, contentType)
		source, err := page{&url.URL{Scheme: "https", Host: "example.org"}, "text/html", text}.read()
		if err == nil && (source.Text == "" || !utf8.ValidString(source.Text) || source.Text != plain.Text(source.Text)) {
			t.Errorf("got %q", source.Text)
		}
		linksIn(text)
	})
}

func FuzzAnAddressMeansWhatWasChecked(f *testing.F) {
	f.Add("HTTPS://例子.example:8443/a b/../%2e?q=1#top")
	f.Fuzz(func(t *testing.T, link string) {
		address, err := parseAddress(link)
		if err != nil {
			return
		}
		again, err := url.Parse(address.String())
		if err != nil || again.Host != address.Host || again.User != nil || again.Scheme != "http" && again.Scheme != "https" {
			t.Errorf("%q was read as %q, and that as %q (%v)", link, address, again, err)
		}
	})
}
