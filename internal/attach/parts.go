// Package attach turns the files that a message names into parts of it, and parts back into files.
package attach

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/url"
	"path"
	"strings"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
)

// The Node edition's limits on one message.
const (
	MaxParts      = 16
	MaxFileBytes  = 8 << 20
	MaxTotalBytes = 12 << 20
)

// A File is an attachment's content, or a link to it.
type File struct {
	Name, MIME string
	Data       []byte
	Link       string // an http(s) address, which we never fetch
	Quote      bool   // see api.Part
}

// Part is the file as it travels.
func (f File) Part() api.Part {
	return api.Part{Type: "file", Filename: f.Name, MIME: f.MIME, URL: DataURL(f.MIME, f.Data), Quote: f.Quote}
}

// DataURL holds data in a URL.
func DataURL(mime string, data []byte) string {
	return "data:" + mime + ";base64," + base64.StdEncoding.EncodeToString(data)
}

// Unpack checks a message's parts against the limits, and decodes them.
func Unpack(parts []api.Part) (text string, files []File, err error) {
	var texts []string
	var sizes tally
	if err := checkCount(len(parts)); err != nil {
		return "", nil, err
	}
	for _, part := range parts {
		if part.Type == "text" {
			texts = append(texts, part.Text)
			continue
		}
		file, err := unpackFile(part)
		if err == nil {
			err = sizes.add(file.Name, int64(len(file.Data)))
		}
		if err != nil {
			return "", nil, err
		}
		files = append(files, file)
	}
	return strings.Join(texts, "\n"), files, nil
}

func unpackFile(part api.Part) (file File, err error) {
	if part.Type != "file" {
		return file, fmt.Errorf("a message holds text and files, not a part of type %.40q", part.Type)
	}
	file = File{Name: fmt.Sprintf("%.255s", plain.Line(part.Filename)), MIME: strings.ToLower(part.MIME)}
	if content, ok := strings.CutPrefix(part.URL, "data:"); ok {
		file.Name, file.Quote = cmp.Or(file.Name, "attachment"), part.Quote
		header, encoded, _ := strings.Cut(content, ";base64,")
		if kind, _, _ := strings.Cut(header, ";"); !strings.EqualFold(kind, part.MIME) {
			return file, fmt.Errorf("%s must be a base64 data URL of its own MIME type", file.Name)
		}
		if file.Data, err = base64.StdEncoding.DecodeString(encoded); err != nil {
			return file, fmt.Errorf("%s is not valid base64", file.Name)
		}
		return file, nil
	}
	link, err := url.Parse(part.URL)
	if err != nil || link.Scheme != "http" && link.Scheme != "https" {
		return file, fmt.Errorf("%s must be a data or http(s) URL", cmp.Or(file.Name, "an attachment"))
	}
	file.Name, file.Link = cmp.Or(file.Name, plain.Line(path.Base(link.Path))), part.URL
	return file, nil
}

func checkCount(parts int) error {
	if parts > MaxParts {
		return fmt.Errorf("a message takes at most %d parts, its text included", MaxParts)
	}
	return nil
}

// A tally is the bytes attached so far.
type tally int64

func (t *tally) add(name string, size int64) error {
	if size > MaxFileBytes {
		return fmt.Errorf("%s is over the limit of %d MiB for a file", name, MaxFileBytes>>20)
	}
	if *t += tally(size); *t > MaxTotalBytes {
		return fmt.Errorf("with %s, the files are over the limit of %d MiB for a message", name, MaxTotalBytes>>20)
	}
	return nil
}
