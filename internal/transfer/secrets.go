package transfer

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"qwenaudio/config"
	"qwenaudio/internal/textfile"
	"qwenaudio/memory"
)

// shortestKnown spares a placeholder key such as "ollama", which is a word too.
const shortestKnown = 8

const secretWord = `(?:key|token|secret|pass(?:word|wd|phrase)?|pwd|auth(?:orization)?|bearer|credentials?|cookie|signature|[_-]pat|dsn)`

type secretPatterns struct {
	reference, secretName, secretFlag, harmless, word, random, privateKey, signedURL *regexp.Regexp
	// The second group of each of these is a secret, and the first says whose.
	spans []*regexp.Regexp
}

var patterns = sync.OnceValue(func() secretPatterns {
	return secretPatterns{
		reference:  regexp.MustCompile(`\$\{[A-Z_][A-Z0-9_]*\}`),
		secretName: regexp.MustCompile(`(?i)` + secretWord + `$`),
		secretFlag: regexp.MustCompile(`^-(?:[pkH]|-headers?|[\w-]*(?i:` + secretWord + `))$`),
		harmless:   regexp.MustCompile(`(?i)^(?:true|false|\d{1,3}|application/json|(?:/[a-z._-]+)+/?)$`),
		word:       regexp.MustCompile(`[\w+.-]{16,}`),
		random:     regexp.MustCompile(`[A-Za-z0-9]{20}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-`),
		privateKey: regexp.MustCompile(`(?s)[^\n]*-----BEGIN [A-Z0-9 ]*PRIVATE KEY.*?(?:-----END [^\n]*\n?|$)`),
		signedURL:  regexp.MustCompile(`(?i)://[^/\s]*:[^/\s]*@|[?&][\w-]*` + secretWord + `=[^&\s]`),
		spans: []*regexp.Regexp{
			regexp.MustCompile(`()://([^/\s]*:\S*|[^/\s]*)@`),
			regexp.MustCompile(`[?&#]([\w.-]+)=([^&#\s]+)`),
			regexp.MustCompile(`^([A-Z][A-Z0-9_]*|--headers?|--env)=((?s).+)`),
			regexp.MustCompile(`(?i)(?:^|[\s;"'{,=])([\w-]*` + secretWord + `)(?:["']? *[=:]|" *,| ) *((?s).+)`),
		},
	}
})

// known are the secrets that this machine's settings and environment hold.
type known []string

func knownSecrets(settings *config.Config) (secrets known) {
	secrets = slices.Concat(settings.Values.Secrets(), settings.Saved().Secrets())
	for name, value := range settings.Environment {
		if patterns().secretName.MatchString(name) && !filepath.IsAbs(value) {
			secrets = append(secrets, value)
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < shortestKnown })
}

// inProse reports a secret in something that a person wrote or said.
func (k known) inProse(text string) bool {
	return slices.ContainsFunc(k, func(secret string) bool { return strings.Contains(text, secret) }) ||
		patterns().signedURL.MatchString(text) || memory.HasSecret(text)
}

// inValue reports a secret in an address or a command line.
func (k known) inValue(text string) bool {
	_, credentials := config.WithoutCredentials(text)
	return credentials || newVault(k, "").scrub("", text) != text
}

// sift parts a document's lines that hold a secret from the others.
func (k known) sift(text string) (public, secret string) {
	var open, closed strings.Builder
	text = patterns().privateKey.ReplaceAllStringFunc(text, func(key string) string {
		closed.WriteString(key)
		return ""
	})
	for _, line := range textfile.Lines(text) {
		if k.inProse(line) {
			closed.WriteString(line)
		} else {
			open.WriteString(line)
		}
	}
	return open.String(), closed.String()
}

// A vault takes the secrets out of one server's config. Each is replaced with a ${NAME} that tells
// its place, so another machine asks for that variable, and this one can put the secret back.
type vault struct {
	known  known
	prefix string
	held   map[string]string // by reference
	taken  []string          // references that the config has of its own
}

func newVault(k known, prefix string) *vault {
	return &vault{known: k, prefix: prefix, held: map[string]string{}}
}

// hold takes all of text but its references, its punctuation and a scheme such as Bearer.
func (v *vault) hold(place, text string) string {
	if scheme, rest, ok := strings.Cut(text, " "); ok && slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)) {
		return scheme + " " + v.hold(place, rest)
	}
	return mapLiterals(text, func(literal string) string {
		if !strings.ContainsFunc(literal, isWordly) && literal != text || literal == "" {
			return literal
		}
		name := strings.Join(strings.FieldsFunc(strings.ToUpper(v.prefix+"_"+place), func(r rune) bool { return r > unicode.MaxASCII || !isWordly(r) }), "_")
		reference := "${" + name + "}"
		for n := 2; v.held[reference] != "" || slices.Contains(v.taken, reference); n++ {
			reference = fmt.Sprintf("${%s_%d}", name, n)
		}
		v.held[reference] = literal
		return reference
	})
}

func isWordly(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// mapLiterals changes what stands between the references of text.
func mapLiterals(text string, change func(string) string) string {
	var changed strings.Builder
	done := 0
	for _, at := range patterns().reference.FindAllStringIndex(text, -1) {
		changed.WriteString(change(text[done:at[0]]) + text[at[0]:at[1]])
		done = at[1]
	}
	return changed.String() + change(text[done:])
}

// scrub takes only the parts of text that are, or may be, secret.
func (v *vault) scrub(place, text string) string {
	for _, pattern := range patterns().spans {
		var scrubbed strings.Builder
		done := 0
		for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
			scrubbed.WriteString(text[done:at[4]] + v.hold(place+"_"+text[at[2]:at[3]], text[at[4]:at[5]]))
			done = at[5]
		}
		text = scrubbed.String() + text[done:]
	}
	for _, secret := range v.known {
		text = mapLiterals(text, func(literal string) string {
			if !strings.Contains(literal, secret) {
				return literal
			}
			return strings.ReplaceAll(literal, secret, v.hold(place, secret))
		})
	}
	return mapLiterals(text, func(literal string) string {
		return patterns().word.ReplaceAllStringFunc(literal, func(word string) string {
			if patterns().random.MatchString(word) && strings.ContainsFunc(word, unicode.IsDigit) || memory.HasSecret(word) {
				return v.hold(place, word)
			}
			return word
		})
	})
}

// values takes every header or variable that is not plainly harmless, since a secret can go by any name.
func (v *vault) values(written map[string]string) map[string]string {
	public := maps.Clone(written)
	for _, name := range slices.Sorted(maps.Keys(written)) {
		literal := patterns().reference.ReplaceAllString(written[name], "")
		if patterns().harmless.MatchString(literal) && !patterns().secretName.MatchString(name) {
			public[name] = v.scrub(name, written[name])
		} else {
			public[name] = v.hold(name, written[name])
		}
	}
	return public
}

func (v *vault) arguments(written []string) (public []string) {
	flag := ""
	for _, argument := range written {
		if patterns().secretFlag.MatchString(flag) && !strings.HasPrefix(argument, "--") || (flag == "-u" || flag == "--user") && strings.Contains(argument, ":") {
			public = append(public, v.hold("ARG_"+flag, argument))
		} else {
			public = append(public, v.scrub("ARG", argument))
		}
		flag = argument
	}
	return public
}
