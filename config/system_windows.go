package config

import (
	"os"
	"strings"

	"golang.org/x/sys/windows"
)

// environ spells the environment as Unix does: with a HOME, and with Path as PATH.
func environ() []string {
	variables := []string{"HOME=" + os.Getenv("USERPROFILE")}
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); name != "" { // each drive's directory is there with no name
			variables = append(variables, strings.ToUpper(name)+"="+value)
		}
	}
	return variables
}

func systemLocale() string {
	if languages, _ := windows.GetUserPreferredUILanguages(windows.MUI_LANGUAGE_NAME); len(languages) > 0 {
		return languages[0]
	}
	return ""
}
