package main

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"hypervigilant/internal/webpage"
)

var markdown = sync.OnceValue(func() goldmark.Markdown {
	tables := extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)) // the page's policy forbids style=
	return goldmark.New(goldmark.WithExtensions(tables, extension.Linkify, extension.Strikethrough, extension.TaskList),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(webpage.HTMLAsText{}, 0))))
})

// render turns Markdown into HTML that runs no script. Each block tells its first line, and whether it holds a revised one.
func render(document string, revised []int) string {
	source := []byte(document)
	tree := markdown().Parser().Parse(text.NewReader(source))
	starts := lineStarts(source)
	_ = ast.Walk(tree, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || node.Type() != ast.TypeBlock || node.Lines().Len() == 0 {
			return ast.WalkContinue, nil
		}
		numbers := lineNumbers(node, starts)
		if node.Kind() == ast.KindTextBlock { // a list item's text has no element of its own
			node = node.Parent()
		}
		node.SetAttributeString("data-line", []byte(strconv.Itoa(numbers[0])))
		if slices.ContainsFunc(numbers, func(n int) bool { return slices.Contains(revised, n) }) {
			node.SetAttributeString("class", []byte("revised"))
		}
		return ast.WalkContinue, nil
	})
	var page strings.Builder
	_ = markdown().Renderer().Render(&page, source, tree) // a Builder takes everything
	return page.String()
}

func lineStarts(source []byte) (starts []int) {
	offset := 0
	for line := range bytes.Lines(source) {
		starts, offset = append(starts, offset), offset+len(line)
	}
	return starts
}

func lineNumbers(block ast.Node, starts []int) (numbers []int) {
	for i := range block.Lines().Len() {
		number, _ := slices.BinarySearch(starts, block.Lines().At(i).Start+1)
		numbers = append(numbers, number)
	}
	return numbers
}
