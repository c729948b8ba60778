package ollama

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Library is the registry of a name that gives none.
const Library = "https://registry.ollama.ai"

// A Name is a model's full address: [registry/][namespace/]model[:tag].
type Name struct{ scheme, host, namespace, model, tag string }

// ParseName reads a model's name, which is in library unless it names a registry.
func ParseName(text, library string) (Name, error) {
	const word = `(\w[\w.-]*)`
	match := regexp.MustCompile(`^(?:(?:(?:(https?)://)?(\w[\w.:-]*)/)?` + word + `/)?` + word + `(?::` + word + `)?$`).FindStringSubmatch(text)
	if match == nil {
		return Name{}, fmt.Errorf("%q is not the name of an Ollama model, such as qwen3:1.7b", text)
	}
	name := Name{cmp.Or(match[1], "https"), match[2], cmp.Or(match[3], "library"), match[4], cmp.Or(match[5], "latest")}
	if name.host == "" {
		registry, err := url.Parse(library)
		if err != nil {
			return Name{}, err
		}
		name.scheme, name.host = registry.Scheme, registry.Host
	}
	return name, nil
}

// String is the name as Ollama takes it in any request.
func (n Name) String() string {
	full := n.host + "/" + n.namespace + "/" + n.model + ":" + n.tag
	return strings.TrimPrefix(full, strings.TrimPrefix(Library, "https://")+"/library/")
}

// ManifestURL is where the registry serves the model's Manifest.
func (n Name) ManifestURL() string { return n.url("manifests", n.tag) }

// BlobURL is where it serves one of the model's layers.
func (n Name) BlobURL(layer Layer) string { return n.url("blobs", layer.Digest) }

func (n Name) url(kind, id string) string {
	return n.scheme + "://" + n.host + "/v2/" + n.namespace + "/" + n.model + "/" + kind + "/" + url.PathEscape(id)
}

func sameModel(a, b string) bool {
	first, _ := ParseName(a, Library)
	second, _ := ParseName(b, Library)
	return strings.EqualFold(first.String(), second.String())
}

// A Manifest lists the blobs that make up a model.
type Manifest struct {
	Config Layer   `json:"config"`
	Layers []Layer `json:"layers"`
}

// A Layer is one blob of a model.
type Layer struct {
	MediaType string `json:"mediaType"`
	Digest    string `json:"digest"`
	Size      int64  `json:"size"`
}

func (m Manifest) blobs() []Layer { return append([]Layer{m.Config}, m.Layers...) }

// Size is the model's size in bytes.
func (m Manifest) Size() (size int64) {
	for _, layer := range m.blobs() {
		size += layer.Size
	}
	return size
}

// A Store is the directory of Options.Store. Its methods need no running server.
type Store string

func (s Store) home() string   { return filepath.Join(string(s), "home") }
func (s Store) models() string { return filepath.Join(string(s), "models") }

func (s Store) blob(digest string) string {
	return filepath.Join(s.models(), "blobs", strings.Replace(digest, ":", "-", 1))
}

func (s Store) manifest(model string) (string, error) {
	n, err := ParseName(model, Library)
	return filepath.Join(s.models(), "manifests", n.host, n.namespace, n.model, n.tag), err
}

func readManifest(path string) (Manifest, error) {
	var manifest Manifest
	content, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(content, &manifest)
	}
	return manifest, err
}

// Size reports the bytes that model takes, and whether all of it is here.
func (s Store) Size(model string) (int64, bool) {
	path, err := s.manifest(model)
	if err != nil {
		return 0, false
	}
	manifest, err := readManifest(path)
	if err != nil {
		return 0, false
	}
	for _, layer := range manifest.blobs() {
		if info, err := os.Stat(s.blob(layer.Digest)); err != nil || info.Size() != layer.Size {
			return 0, false
		}
	}
	return manifest.Size(), true
}

// Remove deletes a model. The caller makes sure that nothing is being pulled or imported.
func (s Store) Remove(model string) error {
	path, err := s.manifest(model)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	return s.Prune()
}

// Prune deletes the blobs that no model uses or that are damaged, and the scraps
// of imports. It keeps unfinished downloads. The caller makes sure that nothing
// is being pulled or imported.
func (s Store) Prune() error {
	root := os.DirFS(s.models())
	manifests, _ := fs.Glob(root, "manifests/*/*/*/*")
	sizes := map[string]int64{}
	for _, path := range manifests {
		manifest, _ := readManifest(filepath.Join(s.models(), path)) // a damaged one keeps nothing alive
		for _, layer := range manifest.blobs() {
			sizes[s.blob(layer.Digest)] = layer.Size
		}
	}
	blobs, _ := fs.Glob(root, "blobs/*")
	scraps, _ := fs.Glob(root, "ollama-*")
	var failures error
	for _, name := range append(blobs, scraps...) {
		path := filepath.Join(s.models(), name)
		size, used := sizes[path]
		if info, err := os.Stat(path); err != nil || used && info.Size() == size || strings.Contains(name, "-partial") {
			continue
		}
		failures = errors.Join(failures, os.RemoveAll(path))
	}
	return failures
}

func (s Store) unfinished() (paths []string) {
	names, _ := fs.Glob(os.DirFS(s.models()), "blobs/*-partial*")
	for _, name := range names {
		paths = append(paths, filepath.Join(s.models(), name))
	}
	return paths
}

// Unfinished is the size of the downloads that a Pull could resume.
func (s Store) Unfinished() (size int64) {
	for _, path := range s.unfinished() {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	return size
}

// DropUnfinished deletes those downloads.
func (s Store) DropUnfinished() (err error) {
	for _, path := range s.unfinished() {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}
