package access

import "testing"

func FuzzALinkReadsBackAsItself(f *testing.F) {
	f.Add(" HTTPS://Desk.example:443/under/a%20proxy/#key=qak_a-b%2B")
	f.Add("http://[::1]:3101/#key=k")
	f.Fuzz(func(t *testing.T, text string) {
		if link, err := ParseLink(text); err == nil {
			if again, err := ParseLink(link.String()); err != nil || again != link {
				t.Errorf("%+v reads back as %+v (%v)", link, again, err)
			}
		}
	})
}
