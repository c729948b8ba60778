package config

import (
	"maps"
	"testing"

	"qwenaudio/internal/plain"
)

func valuesIn(text string) map[string]string {
	assignments, _ := parseDotenv(plain.Decode([]byte(text)))
	values := map[string]string{}
	for key, found := range assignments {
		values[key] = found.value
	}
	return values
}

func FuzzSettingOneKeyLeavesTheOthers(f *testing.F) {
	f.Add("# MINE=example\r\nexport A='x y' # why\r\nMINE=\"two\nlines\"\nstray\nB=`", "it's #1")
	f.Add("MINE=1\nMINE=2 # again\nC=3", "")
	f.Fuzz(func(t *testing.T, text, value string) {
		key, value, err := Prepare("MINE", value, "/")
		if err != nil {
			return
		}
		changed, err := assign(text, key, value)
		if err != nil {
			return
		}
		want := valuesIn(text)
		if want[key] = value; value == "" {
			delete(want, key)
		}
		if got := valuesIn(changed); !maps.Equal(got, want) {
			t.Errorf("%q became %q, which reads as %q", text, changed, got)
		}
	})
}

func FuzzACheckedValuePassesAgainUnchanged(f *testing.F) {
	for _, value := range []string{"on", "1500", "2h30m", "08:00-22:00", "https://example.org/v1/", "~/models", "talk=f9", "a, b", "0 /", "https://example.org/v1 /"} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		for setting := range All {
			if _, checked, err := Prepare(setting.Name, value, "/base"); err == nil {
				if _, again, err := Prepare(setting.Name, checked, "/base"); err != nil || again != checked {
					t.Errorf("%s: %q gave %q, and that %q (%v)", setting.Name, value, checked, again, err)
				}
			}
		}
	})
}
