package inbox

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var kindTablePart = ast.NewNodeKind("TablePart")

// tablePart is a table, a row or a cell.
type tablePart struct {
	ast.BaseBlock
	tag string
}

func (*tablePart) Kind() ast.NodeKind              { return kindTablePart }
func (p *tablePart) Dump(source []byte, level int) { ast.DumpHelper(p, source, level, nil, nil) }

// tables finds the tables in paragraphs. Goldmark has them too, in a package that adds 2 ms to the start of every command.
type tables struct{}

func (tables) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	lines, source := paragraph.Lines(), reader.Source()
	for at := 1; at < lines.Len(); at++ {
		line := lines.At(at)
		if rule := line.Value(source); !bytes.Contains(rule, []byte("|")) || !bytes.Contains(rule, []byte("-")) || len(bytes.Trim(rule, "|-: \t\r\n")) > 0 {
			continue
		}
		table := &tablePart{tag: "table"}
		table.AppendChild(table, tableRow(lines.At(at-1), source, "th"))
		for _, line := range lines.Sliced(at+1, lines.Len()) {
			table.AppendChild(table, tableRow(line, source, "td"))
		}
		parent := paragraph.Parent()
		parent.InsertAfter(parent, paragraph, table)
		if lines.SetSliced(0, at-1); at == 1 {
			parent.RemoveChild(parent, paragraph)
		}
		return
	}
}

func (tables) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(kindTablePart, func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		start := "</"
		if entering {
			start = "<"
		}
		_, err := w.WriteString(start + node.(*tablePart).tag + ">")
		return ast.WalkContinue, err
	})
}

func tableRow(line text.Segment, source []byte, cellTag string) ast.Node {
	row := &tablePart{tag: "tr"}
	line = line.TrimLeftSpace(source)
	line = line.TrimRightSpace(source)
	for from, i := line.Start, line.Start; i <= line.Stop; i++ {
		if i < line.Stop && (source[i] != '|' || i > line.Start && source[i-1] == '\\') {
			continue
		}
		if i > line.Start && from < line.Stop { // the bars at a row's ends bound no cell
			cell := &tablePart{tag: cellTag}
			cell.Lines().Append(text.NewSegment(from, i))
			row.AppendChild(row, cell)
		}
		from = i + 1
	}
	return row
}
