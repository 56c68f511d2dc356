package deliver

import (
	"context"
	"slices"

	"hypervigilant/internal/tool"
)

// toolbox joins the file tools and the others, and tells of their use.
type toolbox struct {
	files       tool.Box
	others      []tool.Box
	narrator    *narrator
	checkConfig func(context.Context) error
	stop        func() // aborts the turn
}

func (b toolbox) Specs() []tool.Spec {
	specs := b.files.Specs()
	for _, box := range b.others {
		specs = append(specs, box.Specs()...)
	}
	return specs
}

func (b toolbox) Approve(ctx context.Context, call tool.Call) error {
	b.narrator.pause()
	err := b.owner(call).Approve(ctx, call)
	if err != nil {
		b.narrator.used(call.Name, err.Error())
	}
	return err
}

func (b toolbox) Run(ctx context.Context, call tool.Call) tool.Result {
	// The call might read what has just been closed. A refusal would let the model
	// finish without it, so the turn is aborted, and carries on under the new rules.
	if b.checkConfig(ctx) != nil {
		b.stop()
		<-ctx.Done()
		return tool.Result{Text: "The turn was interrupted.", IsError: true}
	}
	b.narrator.pause()
	result := b.owner(call).Run(ctx, call)
	refusal := ""
	if result.IsError {
		refusal = result.Text
	}
	b.narrator.used(call.Name, refusal)
	return result
}

// owner leaves unknown names to the guard, which refuses them.
func (b toolbox) owner(call tool.Call) tool.Box {
	for _, box := range b.others {
		if slices.ContainsFunc(box.Specs(), func(s tool.Spec) bool { return tool.SameName(s.Name, call.Name) }) {
			return box
		}
	}
	return b.files
}
