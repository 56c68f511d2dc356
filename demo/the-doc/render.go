package main

import (
	"bytes"
	"html"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const revisedClass = "revised"

var markdown = goldmark.New(goldmark.WithExtensions(extension.GFM),
	goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(literal{}, 0))))

// render turns Markdown into HTML that runs no script. Blocks that hold a revised line get revisedClass.
func render(document string, revised []int) string {
	source := []byte(document)
	tree := markdown.Parser().Parse(text.NewReader(source))
	starts := lineStarts(source)
	_ = ast.Walk(tree, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && node.Type() == ast.TypeBlock && holdsAny(node, starts, revised) {
			if node.Kind() == ast.KindTextBlock { // a list item's text has no element of its own
				node = node.Parent()
			}
			node.SetAttributeString("class", []byte(revisedClass))
		}
		return ast.WalkContinue, nil
	})
	var page strings.Builder
	_ = markdown.Renderer().Render(&page, source, tree) // a Builder takes everything
	return page.String()
}

func lineStarts(source []byte) (starts []int) {
	offset := 0
	for line := range bytes.Lines(source) {
		starts, offset = append(starts, offset), offset+len(line)
	}
	return starts
}

func holdsAny(block ast.Node, starts, numbers []int) bool {
	for i := range block.Lines().Len() {
		number, _ := slices.BinarySearch(starts, block.Lines().At(i).Start+1)
		if slices.Contains(numbers, number) {
			return true
		}
	}
	return false
}

// literal shows HTML as the text that it is, where goldmark would drop it, and lets code be highlighted.
type literal struct{}

func (literal) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindHTMLBlock, ast.KindCodeBlock, ast.KindFencedCodeBlock} {
		r.Register(kind, renderLiteralBlock)
	}
	r.Register(ast.KindRawHTML, func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		if raw, ok := node.(*ast.RawHTML); ok && entering {
			_, _ = w.WriteString(html.EscapeString(string(raw.Segments.Value(source))))
		}
		return ast.WalkContinue, nil
	})
}

func renderLiteralBlock(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	content, open := string(node.Lines().Value(source)), "<pre>"
	if block, ok := node.(*ast.HTMLBlock); ok && block.HasClosure() {
		content += string(block.ClosureLine.Value(source))
	}
	if _, marked := node.AttributeString("class"); marked {
		open = `<pre class="` + revisedClass + `">`
	}
	_, err := w.WriteString(open + "<code>" + html.EscapeString(content) + "</code></pre>\n")
	return ast.WalkContinue, err
}
