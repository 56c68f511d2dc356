package deliver

import (
	"context"

	"hypervigilant/deliver/prompt"
	"hypervigilant/internal/event"
	"hypervigilant/internal/memory"
)

// openMemory has a lesson that is learned during the turn shown as part of it.
func (a *attempt) openMemory() *memory.Tools {
	return memory.New(a.Store, a.Secrets, func(e event.Event) { a.narrator.add(e) }).
		Tools(memory.ToolOptions{Conversation: a.conversation, Access: a.workspace.Guard.Access(), Teaches: a.job.Teaches})
}

// lessons is the part of the brief that comes from the memory, as far as the conversation lacks it.
func (a *attempt) lessons(ctx context.Context) (string, error) {
	if a.context.Told == nil {
		a.context.Told = map[string]string{}
	}
	return a.memory.Brief(ctx, a.context.Told, a.job.Changes, int(a.window())*prompt.BytesPerToken)
}
