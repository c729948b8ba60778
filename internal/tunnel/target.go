// Package tunnel reaches another machine's private gateway through the user's own ssh. A bridge runs
// there, and HTTP is multiplexed over its standard input and output, so no port is opened on either side.
package tunnel

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"unicode"

	"github.com/kballard/go-shellquote"
)

// Scheme begins a Target's URL.
const Scheme = "ssh://"

// A Target is a directory on another machine.
type Target struct {
	User, Host, Port string
	// Directory starts from the home directory there, unless it is absolute.
	Directory string
	// Program is the path of qwenaudio there; empty to search for it.
	Program string
	// Assistant names one of that machine's assistants.
	Assistant string
}

// Parse reads [USER@]HOST[:DIR], as scp does, or ssh://[USER@]HOST[:PORT][/DIR], as git does.
func Parse(text string) (Target, error) {
	parse := parseShort
	if strings.Contains(text, "://") {
		parse = parseURL
	}
	t, err := parse(text)
	if err != nil {
		return t, err
	}
	if t.Directory == "~" || strings.HasPrefix(t.Directory, "~/") {
		t.Directory = strings.TrimLeft(t.Directory[1:], "/")
	}
	// ssh puts these into a ProxyCommand as they are.
	if t.Host == "" || !plainName(t.Host) || !plainName(t.User) {
		return t, fmt.Errorf("%.80q does not name a host: give [USER@]HOST[:DIR], and put ssh's options in ~/.ssh/config", text)
	}
	return t, nil
}

func parseShort(text string) (t Target, _ error) {
	login, _, _ := strings.Cut(text, ":")
	if at := strings.LastIndex(login, "@"); at >= 0 {
		t.User, text = text[:at], text[at+1:]
	}
	if address, rest, closed := strings.Cut(text, "]"); closed && strings.HasPrefix(text, "[") {
		t.Host, t.Directory = address[1:], strings.TrimPrefix(rest, ":")
	} else {
		t.Host, t.Directory, _ = strings.Cut(text, ":")
	}
	return t, nil
}

func parseURL(text string) (Target, error) {
	parsed, err := url.Parse(text)
	if err != nil || !strings.HasPrefix(text, Scheme) || parsed.Fragment != "" {
		return Target{}, errors.New("an ssh URL is ssh://[USER@]HOST[:PORT][/DIR], with %25, %3F and %23 for %, ? and # in DIR")
	}
	if _, has := parsed.User.Password(); has {
		return Target{}, errors.New("an ssh URL takes no password: ssh asks for it")
	}
	options := parsed.Query()
	t := Target{
		User: parsed.User.Username(), Host: parsed.Hostname(), Port: parsed.Port(), Directory: parsed.Path,
		Program: options.Get("program"), Assistant: options.Get("assistant"),
	}
	if t.Directory == "/" || t.Directory == "/~" || strings.HasPrefix(t.Directory, "/~/") {
		t.Directory = t.Directory[1:]
	}
	for name := range options {
		if name != "program" && name != "assistant" {
			return t, fmt.Errorf("an ssh URL takes ?program= and ?assistant=, not %.40q", name)
		}
	}
	return t, nil
}

func plainName(name string) bool {
	return !strings.HasPrefix(name, "-") && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-+@:%", r)
	})
}

// String is the URL that Parse reads.
func (t Target) String() string {
	address := url.URL{Scheme: "ssh", Host: strings.TrimSuffix(net.JoinHostPort(t.Host, t.Port), ":"), Path: t.Directory}
	switch {
	case t.Directory == "/":
		address.Path = "/."
	case t.Directory != "" && t.Directory[0] != '/':
		address.Path = "/~/" + t.Directory
	}
	if t.User != "" {
		address.User = url.User(t.User)
	}
	options := url.Values{}
	for name, value := range map[string]string{"program": t.Program, "assistant": t.Assistant} {
		if value != "" {
			options.Set(name, value)
		}
	}
	address.RawQuery = options.Encode()
	return address.String()
}

// findProgram goes through sh because the login shell may be fish or csh. A command's PATH seldom has these directories.
const findProgram = `sh -c 'PATH="$PATH:$HOME/go/bin:$HOME/.local/bin:/opt/homebrew/bin" exec qwenaudio gateway --bridge'`

// arguments are ssh's. The directory is not among them: it goes by standard input, where no shell reads it.
func (t Target) arguments() []string {
	args := []string{"-T", "-o", "RemoteCommand=none", "-o", "ClearAllForwardings=yes", "-o", "ServerAliveInterval=10"}
	if t.User != "" {
		args = append(args, "-l", t.User)
	}
	if t.Port != "" {
		args = append(args, "-p", t.Port)
	}
	command := findProgram
	if inHome, ok := strings.CutPrefix(t.Program, "~/"); ok {
		command = "exec ~/" + shellquote.Join(inHome, "gateway", "--bridge")
	} else if t.Program != "" {
		command = shellquote.Join("exec", t.Program, "gateway", "--bridge")
	}
	return append(args, "--", t.Host, command)
}
