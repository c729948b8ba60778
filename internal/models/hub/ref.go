package hub

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
)

// A Ref is a repository, or a folder or model file in one.
type Ref struct {
	Repository string // owner/name
	Path       string
	Revision   string // empty means main
}

// ParseRef reads OWNER/NAME[/PATH][@REVISION], or the address of such a page on the hub.
func ParseRef(text string) (Ref, error) {
	rest, isPage := strings.CutPrefix(text, Endpoint+"/")
	var ref Ref
	if isPage {
		rest, _, _ = strings.Cut(rest, "?")
	} else {
		rest, ref.Revision, _ = strings.Cut(rest, "@")
	}
	rest = strings.TrimSuffix(rest, "/")
	match := regexp.MustCompile(`^(\w[\w.-]*/\w[\w.-]*)(?:/(\PC+))?$`).FindStringSubmatch(rest)
	if match == nil || !fs.ValidPath(rest) || !regexp.MustCompile(`^(\w[\w./-]*)?$`).MatchString(ref.Revision) {
		return Ref{}, fmt.Errorf("%q is not a Hugging Face repository, such as openai/whisper-base", text)
	}
	ref.Repository, ref.Path = match[1], match[2]
	if view := regexp.MustCompile(`^(?:tree|blob|resolve)/(\w[\w.-]*)/?(.*)$`).FindStringSubmatch(ref.Path); isPage && view != nil {
		ref.Revision, ref.Path = view[1], view[2]
	}
	if ref.Revision == "main" {
		ref.Revision = ""
	}
	return ref, nil
}

func (r Ref) String() string {
	return strings.TrimSuffix(path.Join(r.Repository, r.Path)+"@"+r.Revision, "@")
}

func (r Ref) namesFile() bool {
	extension := path.Ext(r.Path)
	return extension == ".onnx" || extension == ".gguf" || extension == ".safetensors"
}
