//go:build unix

package config

import "os"

func environ() []string { return os.Environ() }

// systemLocale is empty, since the environment says it all.
func systemLocale() string { return "" }
