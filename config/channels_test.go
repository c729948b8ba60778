package config

import "testing"

func TestChannelSettingsAreChecked(t *testing.T) {
	for _, c := range []struct {
		setting     *Setting
		value, want string // want is empty for a refusal
	}{
		{MatrixHomeserver, "https://matrix.example.org/", "https://matrix.example.org"},
		{MatrixHomeserver, "http://localhost:8008", "http://localhost:8008"},
		{MatrixHomeserver, "http://matrix.example.org", ""},
		{MatrixHomeserver, "http://localhost@matrix.example.org", ""},
		{MatrixUser, "assistant", ""},
		{MatrixAllowFrom, `["@a:example.org", "@b:[::1]:8448"]`, "@a:example.org,@b:[::1]:8448"},
		{MatrixAllowFrom, "@*:example.org", ""},
		{NotifyCommand, `say "unclosed`, ""},
	} {
		if got, err := c.setting.kind(c.value, ""); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s=%s gives %q, %v", c.setting.Name, c.value, got, err)
		}
	}
}
