package transfer

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"qwenaudio/internal/plain"
	"qwenaudio/session/tools/external/toolfile"
)

// mapTexts changes every text of an endpoint.
func mapTexts(e toolfile.Endpoint, change func(string) string) toolfile.Endpoint {
	e.Args, e.Env, e.Headers = slices.Clone(e.Args), maps.Clone(e.Env), maps.Clone(e.Headers)
	for _, text := range []*string{&e.URL, &e.Command, &e.Dir, &e.Document, &e.BaseURL} {
		*text = change(*text)
	}
	for i, argument := range e.Args {
		e.Args[i] = change(argument)
	}
	for _, values := range []map[string]string{e.Env, e.Headers} {
		for name, value := range values {
			values[name] = change(value)
		}
	}
	return e
}

// references lists each ${NAME} of an endpoint once.
func references(e toolfile.Endpoint) (found []string) {
	mapTexts(e, func(text string) string {
		found = append(found, patterns().reference.FindAllString(text, -1)...)
		return text
	})
	slices.Sort(found)
	return slices.Compact(found)
}

// merged keeps each header or variable of this machine's that holds a secret.
func (v *vault) merged(incoming, local map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, incoming)
	for name, value := range local {
		if v.restoreText(value) != value {
			maps.DeleteFunc(all, func(other, _ string) bool { return strings.EqualFold(other, name) })
			all[name] = value
		}
	}
	return all
}

// fits reports whether an endpoint has a place for every secret of the vault.
func (v *vault) fits(e toolfile.Endpoint) bool {
	places := references(e)
	return !slices.ContainsFunc(slices.Collect(maps.Keys(v.held)), func(reference string) bool { return !slices.Contains(places, reference) })
}

func (v *vault) restore(e toolfile.Endpoint) toolfile.Endpoint { return mapTexts(e, v.restoreText) }

func (v *vault) restoreText(text string) string {
	return patterns().reference.ReplaceAllStringFunc(text, func(reference string) string {
		if secret, held := v.held[reference]; held {
			return secret
		}
		return reference
	})
}

// describe shows all of an endpoint, with quotes wherever a text could pass for several, or hide a part of itself.
func describe(e toolfile.Endpoint) string {
	quoted := func(text string) string {
		if text == "" || plain.Line(text) != text || strings.ContainsAny(text, ` "`) {
			return strconv.Quote(text)
		}
		return text
	}
	var words []string
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		words = append(words, quoted(name)+"="+quoted(e.Env[name]))
	}
	for _, text := range []string{e.Command, e.URL, e.BaseURL} {
		if text != "" {
			words = append(words, quoted(text))
		}
	}
	for _, argument := range e.Args {
		words = append(words, quoted(argument))
	}
	for _, name := range slices.Sorted(maps.Keys(e.Headers)) {
		words = append(words, fmt.Sprintf("(header %s: %s)", quoted(name), quoted(e.Headers[name])))
	}
	if e.Dir != "" {
		words = append(words, fmt.Sprintf("(in %s)", quoted(e.Dir)))
	}
	if e.Document != "" {
		words = append(words, fmt.Sprintf("(described by %s, which the file does not carry)", quoted(e.Document)))
	}
	return strings.Join(words, " ")
}
