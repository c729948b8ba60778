package toolfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"

	"qwenaudio/internal/mcpclient"
)

// An Endpoint says how a server is reached: by URL, by Command, or as its Document describes.
type Endpoint struct {
	URL      string            `json:"url,omitempty"`
	Command  string            `json:"command,omitempty"`
	Args     []string          `json:"args,omitempty"`
	Env      map[string]string `json:"env,omitempty"`
	Dir      string            `json:"cwd,omitempty"`
	Document string            `json:"document,omitempty"`
	BaseURL  string            `json:"baseUrl,omitempty"`
	Headers  map[string]string `json:"headers,omitempty"`
}

// Header is Headers in HTTP's spelling.
func (e Endpoint) Header() http.Header {
	header := http.Header{}
	for name, value := range e.Headers {
		header.Set(name, value)
	}
	return header
}

// inherited is all that a command gets of the user's environment, besides its own "env".
var inherited = []string{
	"HOME", "LOGNAME", "PATH", "SHELL", "USER", "LANG", "LC_ALL", "TMPDIR", "TZ",
	"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE",
}

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[A-Z_][A-Z0-9_]*\}`) })

// Resolve returns the endpoint as it is used: variables filled in, paths absolute, and Env complete.
func (s Server) Resolve(environment map[string]string) (Endpoint, Secrets, error) {
	x := expander{environment: environment, used: map[string]string{}}
	written := s.Endpoint
	e := Endpoint{Headers: x.values(written.Headers)}
	switch {
	case s.File.Kind == OpenAPI:
		e.Document, e.BaseURL = s.File.beside(x.expand(written.Document)), x.expand(written.BaseURL)
	case written.URL != "":
		e.URL = x.expand(written.URL)
	default:
		// Never the client's directory: a cloned repository must not choose what `npx` runs.
		e.Command, e.Env, e.Dir = x.expand(written.Command), x.values(written.Env), s.File.beside(x.expand(written.Dir))
		for _, arg := range written.Args {
			e.Args = append(e.Args, x.expand(arg))
		}
	}
	secrets := findSecrets(e, x.used)
	for _, name := range inherited {
		if _, own := e.Env[name]; e.Command != "" && !own && environment[name] != "" {
			e.Env[name] = environment[name]
		}
	}
	if len(x.missing) > 0 {
		slices.Sort(x.missing)
		return e, secrets, fmt.Errorf("%s is not set: put it in the environment or in config.env", x.missing[0])
	}
	return e, secrets, e.check()
}

func (f File) beside(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(f.Path), path)
}

func (e Endpoint) check() error {
	if address := cmp.Or(e.URL, e.BaseURL); address != "" {
		if err := mcpclient.CheckURL(address); err != nil {
			return fmt.Errorf("its URL %w", err)
		}
	}
	if strings.Contains(e.BaseURL, "?") {
		return errors.New(`its "baseUrl" must hold no query`)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Headers)) {
		if !httpguts.ValidHeaderFieldName(name) || slices.Contains([]string{"host", "content-length", "connection"}, strings.ToLower(name)) {
			return errors.New("one of its headers has a name that cannot be set")
		}
		if !httpguts.ValidHeaderFieldValue(e.Headers[name]) {
			return fmt.Errorf("its header %s holds a line break or control character", name)
		}
	}
	return nil
}

type expander struct {
	environment map[string]string
	used        map[string]string
	missing     []string
}

func (x *expander) expand(text string) string {
	return variable().ReplaceAllStringFunc(text, func(reference string) string {
		name := reference[2 : len(reference)-1]
		if x.used[name] = x.environment[name]; x.used[name] == "" {
			x.missing = append(x.missing, name)
		}
		return x.used[name]
	})
}

func (x *expander) values(written map[string]string) map[string]string {
	expanded := map[string]string{}
	for key, value := range written {
		expanded[key] = x.expand(value)
	}
	return expanded
}
