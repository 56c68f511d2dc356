package inbox

import (
	"html/template"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"hypervigilant/internal/display"
	"hypervigilant/internal/webpage"
)

var converter = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(goldmark.WithParserOptions(parser.WithParagraphTransformers(util.Prioritized(tables{}, 200))),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(
			util.Prioritized(webpage.HTMLAsText{}, 0), util.Prioritized(inert{}, 0), util.Prioritized(tables{}, 0))))
})

// markdown renders the model's text. Nothing in the result runs, loads or can be followed.
func markdown(text string) template.HTML {
	var html strings.Builder
	_ = converter().Convert([]byte(display.EscapeText(text)), &html) // a Builder takes everything
	return template.HTML(html.String())
}

// prose is plain text, in which only `code` has a meaning.
func prose(text string) template.HTML {
	var html strings.Builder
	pieces := strings.Split(template.HTMLEscapeString(display.EscapeText(text)), "`")
	for i, piece := range pieces {
		switch {
		case i%2 == 0:
			html.WriteString(piece)
		case i == len(pieces)-1:
			html.WriteString("`" + piece)
		case piece == "":
			html.WriteString("``")
		default:
			html.WriteString("<code>" + piece + "</code>")
		}
	}
	return template.HTML(html.String())
}

// inert shows links and images as text. An address that the model wrote could carry a file's content away.
type inert struct{}

func (inert) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindLink, ast.KindImage, ast.KindAutoLink} {
		r.Register(kind, renderInert)
	}
}

func renderInert(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if entering {
		return ast.WalkContinue, nil // a link's own words come first
	}
	var before, after string
	var text []byte
	switch n := node.(type) {
	case *ast.Link:
		before, text, after = ` <span class="address">(`, n.Destination, `)</span>`
	case *ast.Image:
		before, text, after = ` <span class="address">(image: `, n.Destination, `)</span>`
	case *ast.AutoLink:
		text = n.Label(source)
	}
	_, err := w.WriteString(before + template.HTMLEscapeString(string(text)) + after)
	return ast.WalkContinue, err
}
