package standin

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// object is JSON left untyped, because absent, null and unknown fields all matter here.
type object = map[string]any

// at follows a dotted path, and is nil where that leads nowhere.
func at(o object, path string) any {
	value, _ := lookup(o, path)
	return value
}

func lookup(o object, path string) (any, bool) {
	name, rest, nested := strings.Cut(path, ".")
	value, ok := o[name]
	if nested {
		return lookup(as[object](value), rest)
	}
	return value, ok
}

func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

func textAt(o object, path string) string   { return as[string](at(o, path)) }
func intAt(o object, path string) int       { return int(as[float64](at(o, path))) }
func objectAt(o object, path string) object { return as[object](at(o, path)) }
func listAt(o object, path string) []any    { return as[[]any](at(o, path)) }

func with[M ~map[string]V, V any](base, more M) M {
	both := maps.Clone(base)
	maps.Copy(both, more)
	return both
}

// rule checks the JSON value at path.
type rule func(path string, value any) *refusal

// fields are all that an object may hold. A name ending in "!" is required.
type fields map[string]rule

func (f fields) check(path string, value any) *refusal {
	o, ok := value.(object)
	if !ok {
		return invalid(path, value)
	}
	prefix := strings.TrimPrefix(path+".", ".")
	for _, name := range slices.Sorted(maps.Keys(o)) {
		if f[name] == nil && f[name+"!"] == nil {
			return mistake("unknown_parameter", prefix+name, "Unknown parameter: '%s'.", prefix+name)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(f)) {
		name, required := strings.CutSuffix(key, "!")
		if value, ok := o[name]; ok {
			if problem := f[key](prefix+name, value); problem != nil {
				return problem
			}
		} else if required {
			return mistake("missing_required_parameter", prefix+name, "Missing required parameter: '%s'.", prefix+name)
		}
	}
	return nil
}

func invalid(path string, value any) *refusal {
	return mistake("invalid_value", path, "Invalid value for '%s': %.80v.", path, value)
}

func satisfies[T any](valid func(T) bool) rule {
	return func(path string, value any) *refusal {
		if typed, ok := value.(T); !ok || !valid(typed) {
			return invalid(path, value)
		}
		return nil
	}
}

func a[T any]() rule { return satisfies(func(T) bool { return true }) }

func oneOf[T comparable](values ...T) rule {
	return satisfies(func(value T) bool { return slices.Contains(values, value) })
}

func between(low, high float64) rule {
	return satisfies(func(n float64) bool { return low <= n && n <= high })
}

func orNull(check rule) rule {
	return func(path string, value any) *refusal {
		if value == nil {
			return nil
		}
		return check(path, value)
	}
}

func listOf(check rule) rule {
	return func(path string, value any) *refusal {
		list, ok := value.([]any)
		if !ok {
			return invalid(path, value)
		}
		for i, element := range list {
			if problem := check(path+"["+strconv.Itoa(i)+"]", element); problem != nil {
				return problem
			}
		}
		return nil
	}
}

// taggedBy chooses a rule by the value of one field.
func taggedBy(tag string, rules fields) rule {
	return func(path string, value any) *refusal {
		name := at(as[object](value), tag)
		if check, ok := rules[as[string](name)]; ok {
			return check(path, value)
		}
		return invalid(path+"."+tag, name)
	}
}
