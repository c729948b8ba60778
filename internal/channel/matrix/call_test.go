package matrix_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"qwenaudio/config"
	"qwenaudio/internal/channel/matrix"
)

func TestWhatIsNoHomeserverIsNamedAndTheTokenGoesNoFurther(t *testing.T) {
	const token = "syt_the_token"
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	for want, serve := range map[string]http.HandlerFunc{
		"answers 307, and not as a homeserver does": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		},
		"answers 200, and not as a homeserver does": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>")) },
		"answers 500: Bearer [REDACTED]": func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, `{"errcode":"M_UNKNOWN","error":"`+r.Header.Get("Authorization")+`"}`, http.StatusInternalServerError)
		},
	} {
		server := httptest.NewServer(serve)
		client, err := matrix.New(config.Values{
			config.MatrixHomeserver.Name: server.URL, config.MatrixUser.Name: "@bot:localhost", config.MatrixToken.Name: token, config.MatrixAllowFrom.Name: "@me:localhost",
		})
		if err == nil {
			_, _, err = client.Receive(t.Context(), "")
		}
		if server.Close(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
