// Package hub lists and fetches the files of Hugging Face repositories.
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"

	"qwenaudio/internal/models/download"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/transport"
)

// Endpoint is the hub itself.
const Endpoint = "https://huggingface.co"

const maxPages = 50 // of 1,000 entries

// A Client talks to the hub or to a mirror of it.
type Client struct {
	base *url.URL
	http *http.Client
}

// New returns a client that shows token to endpoint and to no one else.
func New(endpoint, token string) (*Client, error) {
	base, err := url.Parse(endpoint)
	if err != nil || base.Host == "" || base.Scheme != "https" && base.Scheme != "http" {
		return nil, errors.New("HF_ENDPOINT must be an address such as " + Endpoint)
	}
	return &Client{base, &http.Client{Transport: bearer{base, token}}}, nil
}

// bearer decides for each hop, because net/http would carry a header along a
// redirect to a subdomain or another port.
type bearer struct {
	hub   *url.URL
	token string
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	if b.token != "" && request.URL.Scheme == b.hub.Scheme && request.URL.Host == b.hub.Host {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+b.token)
	}
	return transport.Client().Transport.RoundTrip(request)
}

// A Snapshot is the files of a repository at one commit.
type Snapshot struct {
	Commit  string
	Licence string
	Tags    []string
	Dir     string                   // what the paths of Files are relative to
	Target  string                   // the file that the Ref named, if it named one
	Files   map[string]download.File // by path, which is safe to create
}

// List pins ref to a commit, and lists the folder that it names or that holds the file it names.
func (c *Client) List(ctx context.Context, ref Ref) (Snapshot, error) {
	var info struct {
		SHA  string   `json:"sha"`
		Tags []string `json:"tags"`
	}
	address := c.address("api/models", ref.Repository, "revision") + "/" + url.PathEscape(cmp.Or(ref.Revision, "main"))
	if _, err := download.JSON(ctx, c.http, address, &info); err != nil {
		return Snapshot{}, explain(ref.Repository, err)
	}
	if !regexp.MustCompile(`^[0-9a-f]{40,64}$`).MatchString(info.SHA) {
		return Snapshot{}, fmt.Errorf("%s names no commit for %s", c.base.Host, ref.Repository)
	}
	snapshot := Snapshot{Commit: info.SHA, Tags: info.Tags, Dir: ref.Path, Files: map[string]download.File{}}
	for _, tag := range info.Tags {
		if licence, ok := strings.CutPrefix(tag, "license:"); ok {
			snapshot.Licence = plain.Line(licence)
		}
	}
	if ref.namesFile() {
		snapshot.Dir, snapshot.Target = path.Split(ref.Path)
	}
	snapshot.Dir = strings.TrimSuffix(snapshot.Dir, "/")
	return snapshot, explain(ref.String(), c.listFiles(ctx, ref.Repository, &snapshot))
}

type entry struct {
	Type string `json:"type"`
	Path string `json:"path"`
	Size int64  `json:"size"`
	OID  string `json:"oid"`
	LFS  struct {
		OID string `json:"oid"`
	} `json:"lfs"`
}

func (c *Client) listFiles(ctx context.Context, repository string, snapshot *Snapshot) error {
	// Only the query of the next page is taken: a mirror's link may point at the hub.
	nextPage := regexp.MustCompile(`<[^>?]*\?([^>]*)>;\s*rel="next"`)
	query := "recursive=true"
	for range maxPages {
		var entries []entry
		header, err := download.JSON(ctx, c.http, c.address("api/models", repository, "tree", snapshot.Commit, snapshot.Dir)+"?"+query, &entries)
		if err != nil {
			return err
		}
		for _, e := range entries {
			if e.Type != "file" {
				continue
			}
			if !fs.ValidPath(e.Path) || plain.Text(e.Path) != e.Path || e.Size < 0 || e.OID == "" && e.LFS.OID == "" {
				return fmt.Errorf("%s lists a file with an unsafe name or no checksum: %q", c.base.Host, e.Path)
			}
			snapshot.Files[strings.TrimPrefix(e.Path, snapshot.Dir+"/")] = download.File{
				URL: c.address(repository, "resolve", snapshot.Commit, e.Path), Size: e.Size, SHA256: e.LFS.OID, GitBlob: e.OID,
			}
		}
		next := nextPage.FindStringSubmatch(header.Get("Link"))
		if next == nil {
			return nil
		}
		query = next[1]
	}
	return fmt.Errorf("%s has too many files to list: name a folder or a file in it", repository)
}

// Fetch downloads one file of a Snapshot.
func (c *Client) Fetch(ctx context.Context, file download.File, to string, meter download.Meter) error {
	return explain(path.Base(to), download.Fetch(ctx, c.http, file, to, meter))
}

func (c *Client) address(elements ...string) string {
	address := *c.base
	address.Path = path.Join("/", address.Path, path.Join(elements...))
	return address.String()
}

func explain(what string, err error) error {
	refusal, ok := errors.AsType[*download.Refusal](err)
	switch {
	case !ok:
		return err
	case refusal.Status == http.StatusNotFound:
		return fmt.Errorf("%s is not there: %w", what, err)
	case refusal.Status == http.StatusUnauthorized: // also the hub's answer for a repository that does not exist
		return fmt.Errorf("%s does not exist, or needs a valid HF_TOKEN: %w", what, err)
	case refusal.Status == http.StatusForbidden:
		return fmt.Errorf("%s is blocked on this network, or needs its terms accepted and HF_TOKEN: %w", what, err)
	}
	return err
}
