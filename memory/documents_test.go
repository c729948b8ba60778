package memory

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func file(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "doc.md")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestOnlyWhatADocumentSaysIsKept(t *testing.T) {
	documents, err := Read(Paths{
		Assistant: filepath.Join(t.TempDir(), "missing.md"),
		User:      file(t, "\ufeff# USER\r\n<!-- a\r\nhint -->\r\n## Empty\r\n\r\n## Style\r\n### Length\r\n\r\n- Be brief <!-- ! -->\r\n## Last\r\n"),
		Facts:     file(t, "# MEMORY\n<!-- nothing yet -->\n"),
	})
	if want := (Documents{User: "## Style\n### Length\n- Be brief"}); err != nil || documents != want {
		t.Errorf("got %q, %v", documents, err)
	}
}

func TestATroubledDocumentIsReportedAndTheOthersStillRead(t *testing.T) {
	documents, err := Read(Paths{Assistant: t.TempDir(), User: file(t, "- Be brief"), Facts: file(t, strings.Repeat("猫", 9000))})
	if err == nil || !strings.Contains(err.Error(), "is a directory") || !strings.Contains(err.Error(), "first 8000") {
		t.Errorf("error %v", err)
	}
	if documents.User != "- Be brief" || documents.Facts != strings.Repeat("猫", 8000) {
		t.Errorf("got %q and %d bytes of facts", documents.User, len(documents.Facts))
	}
}
