package web

import (
	"slices"
	"strings"
	"time"

	readability "codeberg.org/readeck/go-readability/v2"
	"codeberg.org/readeck/go-readability/v2/render"
	"golang.org/x/net/html"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/session/tools"
)

// maxElements is many times what a real page has.
const maxElements = 100_000

var (
	styleTag      = pattern(`(?i)<(/?)(?:b|big|em|font|i|nobr|s|small|strike|strong|tt|u)([\s/>])`)
	linkOrCodeTag = pattern(`(?i)<(a\s+href="[^"<>]*"|a|code)([\s/>])`)
)

// read returns the page as a source, with the whole of its main text.
func (p page) read() (source api.Citation, err error) {
	source.Text = p.body
	if slices.Contains(htmlTypes, p.mediaType) {
		if source, err = p.article(); err != nil {
			return source, tools.Errorf("unsupported_content_type", "The page's HTML cannot be read: %s.", reason(err.Error()))
		}
	}
	if source.Text = strings.TrimSpace(plain.Text(source.Text)); source.Text == "" {
		return source, tools.Errorf("empty_page", "The page has no text. It may need a browser to run its scripts.")
	}
	source.Read = true
	return source, nil
}

func (p page) article() (api.Citation, error) {
	document, err := html.Parse(strings.NewReader(withPlainFormatting(p.body)))
	if err != nil {
		return api.Citation{}, err
	}
	parser := readability.NewParser()
	parser.MaxElemsToParse = maxElements
	article, err := parser.ParseAndMutate(document, p.address)
	if err != nil || article.Node == nil {
		return api.Citation{}, err
	}
	source := api.Citation{Title: article.Title(), Snippet: article.Excerpt(), Text: render.InnerText(article.Node)}
	if published, err := article.PublishedTime(); err == nil {
		source.PublishedAt = published.Format(time.DateOnly)
	}
	return source, nil
}

// withPlainFormatting turns styles into spans, and leaves the attributes of links and code to an empty element. HTML has
// a parser copy such elements, when left open, into every later paragraph, by which a few KiB can take gigabytes.
func withPlainFormatting(page string) string {
	return linkOrCodeTag().ReplaceAllString(styleTag().ReplaceAllString(page, "<${1}span$2"), "<$1><wbr$2")
}
