package webpage

import (
	"html"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/renderer"
	markup "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// HTMLAsText shows the HTML in Markdown as the text that it is, where goldmark would drop it. It shows code the same way,
// and keeps the attributes that the caller has given a block.
type HTMLAsText struct{}

// RegisterFuncs makes it a renderer.NodeRenderer.
func (HTMLAsText) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindHTMLBlock, ast.KindCodeBlock, ast.KindFencedCodeBlock} {
		r.Register(kind, renderBlock)
	}
	r.Register(ast.KindRawHTML, func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		if raw, ok := node.(*ast.RawHTML); ok && entering {
			_, _ = w.WriteString(html.EscapeString(string(raw.Segments.Value(source))))
		}
		return ast.WalkContinue, nil
	})
}

func renderBlock(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	content := string(node.Lines().Value(source))
	if block, ok := node.(*ast.HTMLBlock); ok && block.HasClosure() {
		content += string(block.ClosureLine.Value(source))
	}
	_, _ = w.WriteString("<pre")
	markup.RenderAttributes(w, node, nil)
	_, err := w.WriteString("><code>" + html.EscapeString(content) + "</code></pre>\n")
	return ast.WalkContinue, err
}
