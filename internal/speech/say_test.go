package speech

import "testing"

func TestNoFullStopIsLeftForTheNextPhrase(t *testing.T) {
	for text, want := range map[string]string{"Added 5 p.m.. ": "Added 5 p.m.", "Well...": "Well...", "Yes.": "Yes."} {
		if got := pronounceable(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}
