package realtime_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit/standin"
	"qwenaudio/session"
	"qwenaudio/session/realtime"
)

func voiceOf(env string) *realtime.Voice {
	return realtime.New(settingsOf(strings.Fields(env)...), slog.New(slog.DiscardHandler))
}

func TestEndpoints(t *testing.T) {
	const key, path = "DASHSCOPE_API_KEY=k ", "/api-ws/v1/realtime?model="
	for env, want := range map[string]string{
		key:                                     "wss://dashscope.aliyuncs.com" + path + "qwen-audio-3.0-realtime-plus",
		key + "DASHSCOPE_REGION=ap-southeast-1": "wss://dashscope-intl.aliyuncs.com" + path + "qwen-audio-3.0-realtime-plus",
		key + "DASHSCOPE_WORKSPACE_ID=w1 QWEN_AUDIO_REALTIME_MODEL=qwen3.8-omni-flash-realtime": "wss://w1.cn-beijing.maas.aliyuncs.com" + path + "qwen3.8-omni-flash-realtime",
		key + "DASHSCOPE_WORKSPACE_ID=w1 DASHSCOPE_REGION=ap-southeast-1":                       "wss://w1.ap-southeast-1.maas.aliyuncs.com" + path + "qwen-audio-3.0-realtime-plus",
		key + "QWEN_AUDIO_REALTIME_MODEL=new&x=1":                                               "wss://dashscope.aliyuncs.com" + path + "new%26x%3D1",
		"QWEN_AUDIO_REALTIME_PROVIDER=openai OPENAI_API_KEY=k":                                  "wss://api.openai.com/v1/realtime?model=gpt-realtime-2.1",
		"QWEN_AUDIO_REALTIME_PROVIDER=speech-to-speech QWEN_AUDIO_REALTIME_MODEL=any":           "ws://127.0.0.1:8765/v1/realtime",
	} {
		equal(t, env, voiceOf(env).Address(), want)
	}
}

func TestSettingsThatCannotWork(t *testing.T) {
	for env, want := range map[string]string{
		"QWEN_AUDIO_REALTIME_PROVIDER=dashscope OPENAI_API_KEY=k":                                                                      "set DASHSCOPE_API_KEY",
		"QWEN_AUDIO_REALTIME_PROVIDER=openai DASHSCOPE_API_KEY=k":                                                                      "set OPENAI_API_KEY",
		"DASHSCOPE_API_KEY=k QWEN_AUDIO_REALTIME_MODEL=qwen3.8-omni-flash-realtime":                                                    "set DASHSCOPE_WORKSPACE_ID",
		"QWEN_AUDIO_REALTIME_PROVIDER=openai QWEN_AUDIO_REALTIME_API_KEY=sk-" + strings.Repeat("a1", 16):                               "set OPENAI_API_KEY",
		"QWEN_AUDIO_REALTIME_PROVIDER=openai OPENAI_API_KEY=k QWEN_AUDIO_REALTIME_MODEL=qwen-audio-3.0-realtime-plus":                  "a model of dashscope",
		"DASHSCOPE_API_KEY=k QWEN_AUDIO_REALTIME_BASE_URL=ws://voice.invalid":                                                          "unencrypted",
		"QWEN_AUDIO_REALTIME_PROVIDER=speech-to-speech SPEECH_TO_SPEECH_AUTH_TOKEN=k SPEECH_TO_SPEECH_REALTIME_URL=ws://voice.invalid": "unencrypted",
	} {
		voice := voiceOf(env)
		if !voice.Invalid() {
			t.Fatalf("%s would connect", env)
		}
		_, err := voice.Ready(t.Context(), session.Turn{})
		for _, err := range []error{err, voice.Run(t.Context(), session.Turn{})} {
			equal(t, env, session.Failure(err, "").Code, api.ProviderRefused)
			contains(t, err.Error(), want)
		}
	}
}

func TestProviderOf(t *testing.T) {
	for model, want := range map[string]string{
		"qwen-audio-3.1-realtime-flash": config.DashScope, "qwen9-omni-turbo-realtime-2030": config.DashScope,
		"gpt-realtime-2.1": config.OpenAI, "gpt-4o-realtime-preview": config.OpenAI, "gpt-oss": "", "qwen3:4b": "", "": "",
	} {
		equal(t, model, realtime.ProviderOf(model), want)
	}
}

func TestEveryModel(t *testing.T) {
	for _, dialect := range []standin.Dialect{standin.Audio, standin.OpenAI} {
		models := newScene(t, standin.Options{Dialect: dialect}).ready().Models
		if dialect == standin.Audio {
			equal(t, "DashScope models", len(models), 7)
			models = append(models, "qwen9-audio-realtime", "qwen9-omni-realtime")
		}
		for _, model := range models {
			o := standin.Options{Dialect: dialect}
			if strings.Contains(model, "omni") {
				o.Dialect = standin.Omni
			}
			if strings.HasPrefix(model, "qwen9") {
				o.Models = []string{model}
			}
			server := standin.Start(t, o)
			k := newTalk(t, append(server.Env(), config.RealtimeModel.Name+"="+model, config.DashScopeWorkspace.Name+"=w1"))
			k.answered(k.say(speech(time.Second)), standin.DefaultReply)
			equal(t, "heard", k.heard(), standin.DefaultTranscript)
			equal(t, "model", server.Responses()[0].Model, model)
			equal(t, "workspace", server.Connections()[0].Header.Get("X-DashScope-WorkSpace") == "w1", dialect == standin.Audio)
		}
	}
}

func (k *talk) ready() api.Event {
	k.until("the voice", func() bool { return len(k.sent(api.VoiceReady, "")) > 0 })
	return k.sent(api.VoiceReady, "")[0]
}

func TestKeysStayWithTheirProvider(t *testing.T) {
	server := standin.Start(t, standin.Options{Dialect: standin.SpeechToSpeech})
	newTalk(t, append(server.Env(), "DASHSCOPE_API_KEY=a", "OPENAI_API_KEY=b", "QWEN_AUDIO_REALTIME_API_KEY=c")).ready()
	equal(t, "authorization", server.Connections()[0].Header.Get("Authorization"), "")
}

func TestRedirectIsNotFollowed(t *testing.T) {
	server := standin.Start(t, standin.Options{Dialect: standin.OpenAI})
	redirect := httptest.NewServer(http.RedirectHandler(server.URL, http.StatusTemporaryRedirect))
	defer redirect.Close()
	k := newTalk(t, append(server.Env(), config.RealtimeURL.Name+"=ws://"+redirect.Listener.Addr().String()))
	k.failed(k.write("Hello?"), api.ProviderRefused, "307", config.RealtimeURL.Name)
	equal(t, "connections", len(server.Connections()), 0)
}

func TestCustomAuthority(t *testing.T) {
	server := standin.Start(t, standin.Options{Dialect: standin.Audio, TLS: true})
	k := newTalk(t, append(server.Env(), config.CAFile.Name+"="))
	k.failed(k.write("Hello?"), api.NetworkDown, "certificate", config.CAFile.Name)
	k = k.another(server.Env())
	k.answered(k.write("Hello?"), standin.DefaultReply)
}

// certify makes a certificate for host, and the file that says to trust it.
func certify(t *testing.T, host string) (certificate tls.Certificate, file string) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{DNSNames: []string{host}, NotAfter: time.Now().Add(time.Hour)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	file = filepath.Join(t.TempDir(), "ca.pem")
	if err := errors.Join(err, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), 0o600)); err != nil {
		t.Fatal(err)
	}
	return tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: private}, file
}

// Loopback is never proxied, so the service has a name that only the proxy can make anything of.
func TestCompanyProxy(t *testing.T) {
	server := standin.Start(t, standin.Options{Dialect: standin.Audio})
	direct, _ := url.Parse(server.URL)
	certificate, authority := certify(t, "voice.invalid")
	var asked atomic.Value
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(r.Method + " " + r.Host + r.Header.Get("Authorization"))
		far, err := net.Dial("tcp", direct.Host)
		if err != nil {
			return
		}
		defer far.Close()
		tunnel, _, _ := http.NewResponseController(w).Hijack()
		defer tunnel.Close()
		_, _ = io.WriteString(tunnel, "HTTP/1.1 200 OK\r\n\r\n")
		near := tls.Server(tunnel, &tls.Config{Certificates: []tls.Certificate{certificate}})
		go func() { _, _ = io.Copy(near, far) }()
		_, _ = io.Copy(far, near)
	}))
	defer proxy.Close()
	k := newTalk(t, append(server.Env(),
		config.HTTPSProxy.Name+"="+proxy.URL, config.CAFile.Name+"="+authority, config.RealtimeURL.Name+"=wss://voice.invalid"+direct.Path))
	k.answered(k.say(speech(time.Second)), standin.DefaultReply)
	equal(t, "the proxy saw", asked.Load(), any("CONNECT voice.invalid:443"))
}
