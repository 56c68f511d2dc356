package guard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"hypervigilant/internal/config"
	"hypervigilant/internal/tool"
)

const (
	editTool  = "Edit"
	writeTool = "Write"
)

// fileTool either reads or plans a write.
type fileTool struct {
	tool.Spec
	read func(*Tools, context.Context, arguments) (tool.Result, error)
	plan planner
}

// planner works out a write without making it. The caller holds Tools.mu.
type planner func(*Tools, context.Context, arguments) (*plan, error)

// arguments holds those of every tool. Each tool's schema says which it takes.
type arguments struct {
	FilePath   string `json:"file_path"`
	Path       string `json:"path"`
	Pattern    string `json:"pattern"`
	Glob       string `json:"glob"`
	IgnoreCase bool   `json:"ignore_case"`
	FilesOnly  bool   `json:"files_only"`
	OldString  string `json:"old_string"`
	NewString  string `json:"new_string"`
	ReplaceAll bool   `json:"replace_all"`
	Content    string `json:"content"`
	Offset     int    `json:"offset"`
	Column     int    `json:"column"`
	Limit      int    `json:"limit"`
	Context    int    `json:"context"`
	Before     bool   `json:"before"`
}

// offeredTools keeps its wording short: the model pays for it at every step.
func offeredTools(cfg *config.Config, policy Policy) []fileTool {
	type fields = map[string]tool.Schema
	text, number, flag := tool.Schema{Type: "string"}, tool.Schema{Type: "integer"}, tool.Schema{Type: "boolean"}
	firstLine := tool.Schema{Type: "integer", Description: "First line, from 1"}
	spec := func(name, description string, properties fields, required ...string) tool.Spec {
		return tool.Spec{Name: name, Description: description, Parameters: tool.Schema{Type: "object", Properties: properties, Required: required}}
	}

	diffTool := fileTool{read: (*Tools).diff, Spec: spec("Diff",
		`Show in full this message's change to a file, or to all files under a folder ("." for all).`,
		fields{"path": text, "offset": firstLine, "column": number, "limit": number}, "path")}
	if cfg.DiffOnly() {
		return []fileTool{diffTool}
	}
	tools := []fileTool{
		{read: (*Tools).read, Spec: spec("Read",
			"Read a text file, with line numbers; before: as it was before this change. All paths are relative to the project root.",
			fields{"file_path": text, "offset": firstLine, "column": number, "limit": number, "before": flag}, "file_path")},
		{read: (*Tools).ls, Spec: spec("LS", `List a folder ("." is the root).`,
			fields{"path": text, "offset": number, "limit": number}, "path")},
		{read: (*Tools).glob, Spec: spec("Glob", "Find files by a glob such as **/*.md, under path if given.",
			fields{"pattern": text, "path": text, "offset": number, "limit": number}, "pattern")},
		{read: (*Tools).grep, Spec: spec("Grep", "Find lines by RE2 regular expression. path and glob narrow the files; context is in lines.",
			fields{"pattern": text, "path": text, "glob": text, "ignore_case": flag, "files_only": flag, "context": number, "offset": number, "limit": number}, "pattern")},
		diffTool,
	}
	if policy != Review {
		tools = append(tools,
			fileTool{plan: (*Tools).planEdit, Spec: spec(editTool,
				"Replace exact text in a file. old_string must match once, unless replace_all. Leave out line numbers. Line endings and encoding are kept.",
				fields{"file_path": text, "old_string": text, "new_string": text, "replace_all": flag}, "file_path", "old_string", "new_string")},
			fileTool{plan: (*Tools).planWrite, Spec: spec(writeTool,
				"Create a file, or replace all of one that you have read in this turn. Prefer Edit.",
				fields{"file_path": text, "content": text}, "file_path", "content")})
	}
	if slices.Contains(optionalTools(cfg), config.ViewImage) {
		tools = append(tools, fileTool{read: (*Tools).viewImage, Spec: spec(config.ViewImage,
			fmt.Sprintf("Look at a PNG, JPEG, GIF or WebP image of up to %d MiB.", maxImage>>20), fields{"path": text}, "path")})
	}
	return tools
}

func optionalTools(cfg *config.Config) []string {
	return slices.Concat(cfg.Tools.AutoAllow, cfg.Tools.Ask)
}

func parseArguments(spec tool.Spec, input json.RawMessage) (args arguments, err error) {
	if err := spec.Parse(input, &args); err != nil {
		return args, err
	}
	if min(args.Offset, args.Column, args.Limit, args.Context) < 0 {
		return args, errors.New("offset, column, limit and context cannot be negative")
	}
	return args, nil
}
