package config

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// Masked stands for a secret.
const Masked = "********"

// A secret may begin where key or random begins, and where labelled ends.
var secretSigns = sync.OnceValue(func() (signs struct{ key, random, labelled *regexp.Regexp }) {
	signs.key = regexp.MustCompile(`\b(?:sk-|hf_)[\w-]{12,}`)
	signs.random = regexp.MustCompile(`[A-Za-z0-9]{20,}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-`)
	signs.labelled = regexp.MustCompile(`(?i)(?:key|token|secret|pass(?:word|wd|phrase)?|pwd|auth(?:orization)?|bearer|cookie|credentials?|(?:^|[\s"'])-(?:[pkhu]|-user|-header))(?:[\s=:]|",)[\s"']*|://`)
	return signs
})

// Mask is a value as it may be shown.
func (s *Setting) Mask(value string) string {
	switch public, hid := WithoutCredentials(value); {
	case s.Secret && value != "":
		return Masked
	case s == ACPCommand, s == ACPArguments, s == NotifyCommand:
		return Guarded(value)
	case hid:
		return maskFrom(public, secretSigns().random) + " (credentials hidden)"
	case strings.Contains(value, "://"):
		return maskFrom(value, secretSigns().key, secretSigns().random)
	case strings.Contains(value, "sk-"), strings.Contains(value, "hf_"):
		return maskFrom(value, secretSigns().key)
	}
	return value
}

// Guarded is a command line, or something typed by mistake, up to the first place that may hold a secret.
func Guarded(text string) string {
	if label := secretSigns().labelled.FindStringIndex(text); label != nil && label[1] < len(text) {
		text = text[:label[1]] + Masked
	}
	if strings.HasPrefix(text, "/") && !strings.Contains(text, " ") { // a folder's name may look random
		return text
	}
	return maskFrom(text, secretSigns().key, secretSigns().random)
}

// maskFrom drops all that follows a sign, since nothing says where a secret ends.
func maskFrom(text string, signs ...*regexp.Regexp) string {
	for _, sign := range signs {
		if at := sign.FindStringIndex(text); at != nil {
			text = text[:at[0]] + Masked
		}
	}
	return text
}

// looksLikeKey reports a value that is a provider's key and nothing else.
func looksLikeKey(value string) bool {
	return (strings.HasPrefix(value, "sk-") || strings.HasPrefix(value, "hf_")) && secretSigns().key.FindString(value) == value
}

// WithoutCredentials drops the parts of an address that may hold a password or a key.
func WithoutCredentials(value string) (public string, hid bool) {
	address, err := url.Parse(value)
	if err == nil && address.Host != "" && (address.User != nil || address.RawQuery != "") {
		return address.Scheme + "://" + address.Host + address.Path, true
	}
	// A proxy may have no scheme, or a password that no URL could hold.
	if at := strings.LastIndex(value, "@"); at > 0 && strings.Contains(value[:at], ":") && !strings.Contains(value, " ") && (err != nil || address.Host == "") && value[0] != '@' {
		return value[at+1:], true
	}
	return value, false
}
