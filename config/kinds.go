package config

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	languages "golang.org/x/text/language"
)

// A kind checks a value and returns its usual form. Relative paths start from
// base. Its error continues the sentence "NAME …", and never quotes the value.
type kind func(value, base string) (string, error)

// oneOf takes any of the choices, in any case. A choice lists its other spellings after "|".
func oneOf(choices ...string) kind {
	return func(value, _ string) (string, error) {
		var names []string
		for _, choice := range choices {
			spellings := strings.Split(choice, "|")
			if slices.Contains(spellings, strings.ToLower(value)) {
				return spellings[0], nil
			}
			names = append(names, spellings[0])
		}
		return "", choiceError(names)
	}
}

// A choiceError lists the values that would have done.
type choiceError []string

func (e choiceError) Error() string { return "must be one of " + strings.Join(e, ", ") }

var onOff = oneOf("on|1|true|yes", "off|0|false|no")

// number takes a whole number and, like the Node edition, clamps it to its range.
func number(least, most int) kind {
	return func(value, _ string) (string, error) {
		n, err := strconv.Atoi(value)
		if err != nil {
			return "", fmt.Errorf("must be a whole number from %d to %d", least, most)
		}
		return strconv.Itoa(min(max(n, least), most)), nil
	}
}

func port(value, _ string) (string, error) {
	if _, err := strconv.ParseUint(value, 10, 16); err != nil {
		return "", errors.New("must be a port number from 0 to 65535")
	}
	return value, nil
}

func address(schemes ...string) kind {
	return func(value, _ string) (string, error) {
		parsed, err := url.Parse(value)
		if err != nil || parsed.Host == "" || !slices.Contains(schemes, parsed.Scheme) {
			return "", fmt.Errorf("must be a URL that starts with %s://", strings.Join(schemes, ":// or "))
		}
		return strings.TrimRight(value, "/"), nil
	}
}

// token takes what can travel in an HTTP header.
func token(value, _ string) (string, error) {
	if strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", errors.New("must hold only ASCII letters, digits and signs, with no spaces")
	}
	return value, nil
}

// hostLabel takes what can be one label of a host name, and so cannot lead to another host.
func hostLabel(value, _ string) (string, error) {
	if strings.Trim(strings.ToLower(value), "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
		return "", errors.New("must hold only letters, digits and hyphens")
	}
	return value, nil
}

func longToken(value, base string) (string, error) {
	if len(value) < 24 {
		return "", errors.New("must have 24 characters or more")
	}
	return token(value, base)
}

// language takes a code such as "en", or a locale such as "zh_CN".
func language(value, _ string) (string, error) {
	code := languageCode(value)
	if _, err := languages.ParseBase(code); err != nil {
		return "", errors.New("must be a language code such as en or zh")
	}
	return code, nil
}

func languageCode(locale string) string {
	if end := strings.IndexAny(locale, "_-.@"); end >= 0 {
		locale = locale[:end]
	}
	return strings.ToLower(locale)
}

func path(value, base string) (string, error) {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(value), "~/"); ok {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	if !filepath.IsAbs(value) {
		value = filepath.Join(base, value)
	}
	return filepath.Abs(value)
}

// nameOrPath takes a value for a path only if it is spelt as one, so that a
// folder in the current directory cannot pose as a published model.
func nameOrPath(value, base string) (string, error) {
	for _, prefix := range []string{"/", "./", "../", "~/"} {
		if strings.HasPrefix(value, prefix) {
			absolute, err := path(value, base)
			if _, missing := os.Stat(absolute); err == nil && missing != nil {
				err = errors.New("names a file or folder that is not there")
			}
			return absolute, err
		}
	}
	return value, nil
}
