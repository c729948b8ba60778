package approval

import (
	"testing"

	"qwenaudio/internal/api"
)

func FuzzNothingOutweighsANo(f *testing.F) {
	f.Add("yes, always")
	f.Add("好的，没问题")
	f.Fuzz(func(t *testing.T, words string) {
		for _, said := range []string{"Cancel. " + words, words + " right?"} {
			if verdict := Verdict(said); Agree(said, api.Always) != "" || verdict != "" && verdict != api.Reject {
				t.Errorf("%q approves", said)
			}
		}
	})
}
