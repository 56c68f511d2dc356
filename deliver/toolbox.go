package deliver

import (
	"context"
	"slices"

	"hypervigilant/internal/tool"
)

// toolbox joins the file tools and the finding tools, and tells of their use.
type toolbox struct {
	files, findings tool.Box
	voice           *narrator
}

func (b toolbox) Specs() []tool.Spec { return slices.Concat(b.files.Specs(), b.findings.Specs()) }

func (b toolbox) Approve(ctx context.Context, call tool.Call) error {
	b.voice.pause()
	err := b.owner(call).Approve(ctx, call)
	if err != nil {
		b.voice.used(call.Name, err.Error())
	}
	return err
}

func (b toolbox) Run(ctx context.Context, call tool.Call) tool.Result {
	b.voice.pause()
	result := b.owner(call).Run(ctx, call)
	refusal := ""
	if result.IsError {
		refusal = result.Text
	}
	b.voice.used(call.Name, refusal)
	return result
}

// owner leaves unknown names to the guard, which refuses them.
func (b toolbox) owner(call tool.Call) tool.Box {
	if slices.ContainsFunc(b.findings.Specs(), func(s tool.Spec) bool { return s.Name == call.Name }) {
		return b.findings
	}
	return b.files
}
