// Package synapse runs a real Matrix homeserver on loopback, and is its users' chat program.
package synapse

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"qwenaudio/internal/proc"
	"qwenaudio/internal/testkit"
)

const release = "matrix-synapse==1.163.2"

// settings leave it no reason to contact another machine, and no limit on rates.
const settings = `
server_name: localhost
report_stats: false
trusted_key_servers: []
federation_domain_whitelist: []
send_federation: false
url_preview_enabled: false
enable_media_repo: false
listeners: [{port: %d, bind_addresses: [127.0.0.1], type: http, tls: false, resources: [{names: [client]}]}]
database: {name: sqlite3, args: {database: ":memory:"}}
signing_key: "ed25519 a %s"
macaroon_secret_key: for-tests
enable_registration: true
enable_registration_without_verification: true
bcrypt_rounds: 4
rc_message: &unlimited {per_second: 1000, burst_count: 1000}
rc_registration: *unlimited
rc_room_creation: *unlimited
rc_joins: {local: *unlimited}
rc_invites: {per_room: *unlimited, per_user: *unlimited, per_issuer: *unlimited}
`

// A Server is a running Synapse.
type Server struct{ URL string }

// Start installs Synapse on first use, and runs it until the test ends.
func Start(tb testing.TB) *Server {
	tb.Helper()
	bin, dir := testkit.PyPI(tb, release, testkit.Path("internal", "testkit", "synapse", "constraints.txt")), tb.TempDir()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(tb, err)
	must(tb, free.Close())
	key := make([]byte, 32)
	_, _ = rand.Read(key)
	file := fmt.Sprintf(settings, free.Addr().(*net.TCPAddr).Port, base64.RawStdEncoding.EncodeToString(key))
	must(tb, os.WriteFile(filepath.Join(dir, "homeserver.yaml"), []byte(file), 0o600))

	var output strings.Builder
	cmd := exec.Command(filepath.Join(bin, "python"), "-m", "synapse.app.homeserver", "-c", "homeserver.yaml")
	cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{"HOME=" + dir, "HTTPS_PROXY=http://127.0.0.1:9"}, &output
	child, err := proc.Start(cmd)
	must(tb, err)
	tb.Cleanup(func() { child.Stop(0) })
	server := &Server{URL: "http://" + free.Addr().String()}
	testkit.Eventually(tb, "Synapse to start", func() bool {
		select {
		case <-child.Done():
			tb.Fatalf("Synapse ended: %v\n%s", child.Wait(), &output)
		default:
		}
		response, err := http.Get(server.URL + "/_matrix/client/versions")
		return err == nil && response.Body.Close() == nil
	})
	return server
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
