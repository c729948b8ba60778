// Typecheck checks the program's types for other systems, such as darwin/arm64, in seconds and with no C compiler.
// go vet cannot: it would run cgo, which needs that system's headers.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	for _, target := range os.Args[1:] {
		if err := check(target); err != nil {
			fmt.Fprintf(os.Stderr, "%s:\n%v\n", target, err)
			os.Exit(1)
		}
	}
}

// A source is a package as go list tells of it.
type source struct {
	ImportPath, Dir   string
	GoFiles, CgoFiles []string
	ImportMap         map[string]string
	Module            struct{ Main bool }

	checked map[string]*types.Package
}

func check(target string) error {
	system, arch, _ := strings.Cut(target, "/")
	list := exec.Command("go", "list", "-deps", "-json=ImportPath,Dir,GoFiles,CgoFiles,ImportMap,Module", ".")
	list.Env, list.Stderr = append(list.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=1"), os.Stderr
	listed, err := list.Output()
	if err != nil {
		return err
	}
	files, checked := token.NewFileSet(), map[string]*types.Package{"unsafe": types.Unsafe}
	var faults []error
	for sources := json.NewDecoder(bytes.NewReader(listed)); sources.More(); { // each comes after those that it imports
		s := source{checked: checked}
		if err := sources.Decode(&s); err != nil {
			return err
		}
		trees, err := s.parse(files)
		if err != nil {
			return err
		}
		// Of others' packages only the declarations count, and those made of C's types stay unknown.
		config := types.Config{Importer: s, Sizes: types.SizesFor("gc", arch), FakeImportC: true, IgnoreFuncBodies: !s.Module.Main, Error: func(err error) {
			if s.Module.Main && !strings.Contains(err.Error(), "unknown with invalid type") {
				faults = append(faults, err)
			}
		}}
		if checked[s.ImportPath] == nil {
			checked[s.ImportPath], _ = config.Check(s.ImportPath, files, trees, nil)
		}
	}
	return errors.Join(faults...)
}

func (s source) parse(files *token.FileSet) (trees []*ast.File, err error) {
	for _, name := range append(s.GoFiles, s.CgoFiles...) {
		tree, err := parser.ParseFile(files, filepath.Join(s.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		trees = append(trees, tree)
	}
	return trees, nil
}

func (s source) Import(path string) (*types.Package, error) {
	if vendored, ok := s.ImportMap[path]; ok {
		path = vendored
	}
	return s.checked[path], nil
}
