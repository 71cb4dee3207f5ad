// What go/types says that each call calls. ../call_edges.py describes the input and the output.
//
// Only the files that this platform builds are read. A literal such as T{} is Go's constructor call.
package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"log"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

type site struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Name    string `json:"name"`
	Targets any    `json:"targets"`
}

type target struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Name     string `json:"name"`
	Callable bool   `json:"callable"`
}

// A checkout imports its own packages and the standard library. Dependencies stay missing.
type checkout struct {
	positions *token.FileSet
	folders   map[string]string // by import path
	imported  map[string]*types.Package
	standard  types.Importer
}

var moduleDirective = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)

func importPathOf(folder string) string {
	manifest, _ := os.ReadFile(path.Join(folder, "go.mod"))
	if match := moduleDirective.FindSubmatch(manifest); match != nil {
		return string(match[1])
	}
	if folder == "." {
		return "checkout"
	}
	return path.Join(importPathOf(path.Dir(folder)), path.Base(folder))
}

func (c *checkout) Import(importPath string) (*types.Package, error) {
	folder, isOwn := c.folders[importPath]
	if !isOwn {
		if host, _, _ := strings.Cut(importPath, "/"); strings.Contains(host, ".") {
			return nil, fmt.Errorf("%s is a dependency", importPath)
		}
		return c.standard.Import(importPath)
	}
	if c.imported[importPath] == nil {
		listing, _ := build.ImportDir(folder, 0)
		c.imported[importPath] = c.check(importPath, c.parse(folder, listing.GoFiles), nil)
	}
	return c.imported[importPath], nil
}

func (c *checkout) parse(folder string, names []string) (files []*ast.File) {
	for _, name := range names {
		if file, _ := parser.ParseFile(c.positions, path.Join(folder, name), nil, 0); file != nil {
			files = append(files, file)
		}
	}
	return files
}

func (c *checkout) check(importPath string, files []*ast.File, info *types.Info) *types.Package {
	// With a handler for errors, checking goes on after the first.
	config := types.Config{Importer: c, Error: func(error) {}}
	checked, _ := config.Check(importPath, c.positions, files, info)
	return checked
}

func (c *checkout) printPackage(importPath string) {
	folder := c.folders[importPath]
	listing, _ := build.ImportDir(folder, 0)
	withTests := c.printCalls(importPath, c.parse(folder, slices.Concat(listing.GoFiles, listing.TestGoFiles)))

	// The external tests also see what the package's own test files export.
	plain := c.imported[importPath]
	c.imported[importPath] = withTests
	c.printCalls(importPath+"_test", c.parse(folder, listing.XTestGoFiles))
	c.imported[importPath] = plain
}

func (c *checkout) printCalls(importPath string, files []*ast.File) *types.Package {
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	checked := c.check(importPath, files, info)
	output := json.NewEncoder(os.Stdout)
	printCall := func(callee ast.Expr, isLiteral bool) {
		if name := nameOf(callee); name != nil {
			at := c.positions.PositionFor(name.Pos(), false)
			output.Encode(site{at.Filename, at.Line, name.Name, c.targetsOf(info.Uses[name], isLiteral)})
		}
	}
	for _, file := range files {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.CallExpr:
				printCall(node.Fun, false)
			case *ast.CompositeLit:
				printCall(node.Type, true)
			}
		}
	}
	return checked
}

func nameOf(callee ast.Expr) *ast.Ident {
	switch callee := callee.(type) {
	case *ast.Ident:
		return callee
	case *ast.SelectorExpr:
		return callee.Sel
	case *ast.ParenExpr:
		return nameOf(callee.X)
	case *ast.IndexExpr:
		return nameOf(callee.X)
	case *ast.IndexListExpr:
		return nameOf(callee.X)
	}
	return nil
}

func (c *checkout) targetsOf(object types.Object, isLiteral bool) any {
	if object == nil {
		return "undecided"
	}
	at := c.positions.PositionFor(object.Pos(), false)
	if !at.IsValid() || filepath.IsAbs(at.Filename) { // built in, or of the standard library
		return "external"
	}
	_, isFunction := object.(*types.Func)
	return []target{{at.Filename, at.Line, object.Name(), isFunction || isLiteral}}
}

func main() {
	input, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	build.Default.CgoEnabled = false // so that no C compiler is needed
	positions := token.NewFileSet()
	c := &checkout{
		positions: positions,
		folders:   map[string]string{},
		imported:  map[string]*types.Package{},
		standard:  importer.ForCompiler(positions, "source", nil),
	}
	for _, file := range strings.Split(string(input), "\n") {
		c.folders[importPathOf(path.Dir(file))] = path.Dir(file)
	}
	for _, importPath := range slices.Sorted(maps.Keys(c.folders)) {
		if strings.HasPrefix(c.folders[importPath]+"/", os.Args[1]) {
			c.printPackage(importPath)
		}
	}
}
