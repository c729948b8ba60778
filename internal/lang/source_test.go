package lang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A phrase is one line of a string in the source. Strings that are joined by + count as one format.
type phrase struct {
	text, file string
	needed     bool // a user may read it
	among      bool // it is one of a format's several lines, so its arguments cannot be numbered
}

var (
	// prose is two words in a row, or a word beside a verb.
	prose = regexp.MustCompile(`(^|[ (])([A-Za-z][a-z']+|[Aa])[,:;]? ([A-Za-z]{2}|a |%|\d|--|` + "`" + `)|%\S+ [a-z]{2,}\b`)
	// notProse is SQL, JSON, a regular expression, a time's layout, a command or its name, or an aside to a model in brackets.
	notProse = regexp.MustCompile(`^(SELECT|INSERT|UPDATE|DELETE|CREATE|ORDER|Mon|Bearer|Basic)\b|^qwenaudio |^[a-z]+ [a-z]+$|^[\[{]|^"\w+":|\(\?i|\w\|\w+ \w+\|`)
	// unseenFiles are for tests, or hold nothing but prompts, scripts and words to listen for.
	unseenFiles = regexp.MustCompile(`_test\.go$|^internal/(testkit|eval|bench)/|^scripts/|` +
		`^agent/prompt\.go$|/(template|tree_unix|words|terms|directions|wording|markdown|replay)\.go$`)
	// unseenCalls write logs, or take text apart.
	unseenCalls = regexp.MustCompile(`^(panic|Debug|Info|Warn|MustCompile|Contains|HasPrefix|HasSuffix|Cut|CutPrefix|Fields|Format)$`)
)

// phrases reads the whole module.
func phrases(t *testing.T) (found []phrase) {
	t.Helper()
	const root = "../../"
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, root)
		if err != nil || !strings.HasSuffix(name, ".go") || unseenFiles.MatchString(name) {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err == nil {
			ast.Walk(reader{file: name, found: &found}, file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

type reader struct {
	file  string
	found *[]phrase
}

func (r reader) Visit(node ast.Node) ast.Visitor {
	switch node := node.(type) {
	case *ast.ImportSpec, *ast.Field:
		return nil
	case *ast.KeyValueExpr:
		if name := calledName(node.Key); name == "Description" { // a tool's is for the model
			return nil
		}
	case *ast.CallExpr:
		name := calledName(node.Fun)
		if unseenCalls.MatchString(name[strings.LastIndex(name, ".")+1:]) {
			return nil
		}
		if strings.HasPrefix(name, "lang.") || name == "headings" {
			for _, arg := range node.Args {
				if literal, ok := arg.(*ast.BasicLit); ok {
					r.add(literal, true)
				}
			}
		}
	case *ast.BinaryExpr:
		if node.Op == token.ADD {
			r.add(node, false)
			return nil
		}
	case *ast.BasicLit:
		r.add(node, false)
	}
	return r
}

func calledName(fun ast.Expr) string {
	switch fun := fun.(type) {
	case *ast.Ident:
		return fun.Name
	case *ast.SelectorExpr:
		return calledName(fun.X) + "." + fun.Sel.Name
	}
	return ""
}

func (r reader) add(expr ast.Expr, translated bool) {
	lines := slices.Collect(strings.Lines(strings.TrimSpace(r.format(expr))))
	for _, line := range lines {
		line = strings.TrimSpace(line)
		literals, _ := parse(line)
		needed := prose.MatchString(line) && !notProse.MatchString(line) || translated && strings.ContainsFunc(strings.Join(literals, ""), isLetter)
		*r.found = append(*r.found, phrase{line, r.file, needed, translated && len(lines) > 1})
	}
}

func isLetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }

// format has %s for each part of a sum that is not a string.
func (r reader) format(expr ast.Expr) string {
	if sum, ok := expr.(*ast.BinaryExpr); ok && sum.Op == token.ADD {
		return r.format(sum.X) + r.format(sum.Y)
	}
	literal, ok := expr.(*ast.BasicLit)
	if !ok {
		ast.Walk(r, expr)
	} else if literal.Kind == token.STRING {
		text, _ := strconv.Unquote(literal.Value)
		return text
	}
	return "%s"
}
