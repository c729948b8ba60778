package toolfile

import (
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"qwenaudio/internal/plain"
)

// minSecret spares values such as "1" and "true", which would blank innocent text.
const minSecret = 6

// Secrets are the values in an endpoint that must not be shown, longest first.
type Secrets []string

// Hide blanks each of them in text.
func (s Secrets) Hide(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, "[hidden]")
	}
	return text
}

var secretName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(key|token|secret|pass(word|wd)?|auth(orization)?|credentials?|cookie)$`)
})

// findSecrets takes every variable that was filled in, unless it is a path, any password
// in a URL, and what is written out under a name such as API_KEY.
func findSecrets(e Endpoint, variables map[string]string) (secrets Secrets) {
	for name, value := range variables {
		if !slices.Contains(inherited, name) && !isPath(value) {
			secrets.add(value)
		}
	}
	for _, value := range slices.Concat(e.Args, slices.Collect(maps.Values(e.Env))) {
		if address, err := url.Parse(value); err == nil {
			password, _ := address.User.Password()
			secrets.add(password)
		}
	}
	named := func(name, value string) {
		if words := strings.Fields(value); len(words) > 0 && secretName().MatchString(name) {
			secrets.add(value)
			secrets.add(words[len(words)-1]) // with no "Bearer"
		}
	}
	for _, values := range []map[string]string{e.Headers, e.Env} {
		for name, value := range values {
			named(name, value)
		}
	}
	for i, arg := range e.Args {
		if name, value, ok := strings.Cut(arg, "="); ok {
			named(name, value)
		} else if i > 0 && strings.HasPrefix(e.Args[i-1], "-") && !strings.Contains(e.Args[i-1], "=") {
			named(e.Args[i-1], arg)
		}
	}
	if address, err := url.Parse(e.URL); err == nil {
		for name, values := range address.Query() {
			named(name, values[0])
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return secrets
}

// add takes a value in each spelling that a server may send back.
func (s *Secrets) add(value string) {
	escaped, _ := json.Marshal(value)
	quoted := string(escaped[1 : len(escaped)-1])
	readable, _ := plain.JSON(value)
	lightlyQuoted := string(readable[1 : len(readable)-1])
	for _, spelling := range []string{value, quoted, lightlyQuoted, strings.ReplaceAll(lightlyQuoted, "/", `\/`), url.QueryEscape(value)} {
		if len(value) >= minSecret && !slices.Contains(*s, spelling) {
			*s = append(*s, spelling)
		}
	}
}

func isPath(value string) bool {
	_, err := os.Stat(value)
	return err == nil && filepath.IsAbs(value)
}
