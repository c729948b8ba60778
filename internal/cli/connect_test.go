package cli_test

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/scripted"
)

func TestAPairedLaptopSendsItsKeyOnlyToItsGateway(t *testing.T) {
	desk := testkit.NewHome(t, scripted.NewLLM(t, scripted.Say("From the desk.")).Env()...)
	origin, _ := url.Parse(serve(t, desk))
	var strayKeys atomic.Int32
	routes := http.NewServeMux()
	routes.Handle("/voice/", http.StripPrefix("/voice", &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(origin) }}))
	routes.Handle("/moved/", http.RedirectHandler("/other/", http.StatusTemporaryRedirect))
	routes.HandleFunc("/other/", func(w http.ResponseWriter, r *http.Request) {
		strayKeys.Add(int32(len(r.Header.Values("Authorization"))))
		w.WriteHeader(http.StatusUnauthorized)
	})
	proxy := httptest.NewUnstartedServer(routes)
	proxy.EnableHTTP2 = true
	proxy.StartTLS()
	defer proxy.Close()
	link := strings.TrimSpace(desk.Run("gateway", "pair", "--name", "laptop", "--endpoint", proxy.URL+"/voice/"))

	laptop := testkit.NewHome(t, scripted.NewLLM(t, scripted.Say("From the laptop.")).Env()...)
	run(laptop.Command("connect", link)).expect(t, 1, "certificate")
	authority := filepath.Join(laptop.Dir, "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	laptop.Run("config", "set", "QWEN_AUDIO_CA_FILE", authority)
	run(laptop.Command("connect", link+"x")).expect(t, 1, "refused the link's key")
	run(laptop.Command("connect", proxy.URL+"/voice")).expect(t, 2, "holds no key")
	run(laptop.Command("connect", proxy.URL+"/moved/#key="+token)).expect(t, 1, "redirects")
	holdsAll(t, laptop.Run("ask", "Hi"), "From the laptop.")

	connect := laptop.Command("connect")
	connect.Stdin = strings.NewReader(link + "\r\n")
	run(connect).expect(t, 0, "")
	if info, err := os.Stat(dataFile(laptop, "connection.json")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("connection.json: %v, %v", info, err)
	}
	holdsAll(t, laptop.Run("ask", "Hi"), "From the desk.")
	holdsAll(t, laptop.Run("tasks", "--json", "--url", proxy.URL+"/voice/"), "[")
	holdsAll(t, laptop.Run("ask", "--url", "local", "Hi"), "From the laptop.")
	run(laptop.Command("ask", "--backend-permission-mode", "ask", "Hi")).expect(t, 2, "chooses its own")
	run(laptop.Command("ask", "--url", proxy.URL+"/other", "Hi")).expect(t, 1, "refused the token")
	desk.Run("gateway", "revoke", "laptop")
	run(laptop.Command("ask", "Hi")).expect(t, 1, "qwenaudio connect")

	laptop.Run("disconnect")
	holdsAll(t, laptop.Run("ask", "Hi"), "From the laptop.")
	laptop.Run("config", "set", "QWEN_AUDIO_AGENT_URL", proxy.URL+"/moved")
	laptop.Run("config", "set", "QWEN_AUDIO_GATEWAY_CLIENT_TOKEN", token)
	run(laptop.Command("ask", "Hi")).expect(t, 1, "redirects")
	run(laptop.Command("tasks", "--url", proxy.URL+"/other")).expect(t, 1, "refused the token")
	if strayKeys.Load() > 0 {
		t.Error("a key went to another address")
	}
}

func TestALinkInClearToAnotherMachineIsRefused(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") }))
	defer proxy.Close()
	laptop := testkit.NewHome(t, "HTTP_PROXY="+proxy.URL)
	run(laptop.Command("connect", "http://desk.invalid/#key="+token)).expect(t, 2, "must use https")
}

func TestADamagedOrNewerPairingIsNotPassedOver(t *testing.T) {
	laptop := testkit.NewHome(t)
	for content, complaint := range map[string]string{`{"version":2}`: "newer release", `{"version":1,`: "qwenaudio disconnect"} {
		writeData(t, laptop, "connection.json", content)
		run(laptop.Command("tasks")).expect(t, 1, complaint)
		holdsAll(t, laptop.Run("disconnect"), "Disconnected")
	}
}
