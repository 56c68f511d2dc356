package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"hypervigilant/internal/selection"
	"hypervigilant/internal/tool"
)

var (
	errReadOnly    = errors.New("this turn is read-only; describe the change in your reply instead")
	errNotApproved = errors.New("the person has not approved this call; make it again, or describe what you want in your reply")
	errConvention  = errors.New("tells you how to review, so it is written only if the person approves, and there is no terminal to ask on; describe the change in your reply")
)

// reasonError is what the person said in declining.
type reasonError string

func (r reasonError) Error() string { return "the person declined, and said: " + string(r) }

// approval is a call that may run once.
type approval struct {
	tool  string
	args  arguments
	plan  *plan // of a write, as it was when approved
	asked bool  // a person gave it, not the policy
}

// Approve decides a call, and asks the person where the policy says so.
func (t *Tools) Approve(ctx context.Context, call tool.Call) error {
	if err := t.approve(ctx, call); err != nil {
		return t.guard.forModel(err)
	}
	return nil
}

func (t *Tools) approve(ctx context.Context, call tool.Call) error {
	if slices.Contains(t.Builtins(), call.Name) {
		return t.askAboutTool(ctx, call.Name)
	}
	offered, err := t.find(call.Name)
	if err != nil {
		return err
	}
	given := approval{tool: call.Name}
	if given.args, err = parseArguments(offered.Spec, call.Input); err != nil {
		return err
	}
	if call.Name != "Diff" { // it opens no file
		if err := t.askToOpen(ctx, given.args); err != nil {
			return err
		}
	}
	if offered.plan != nil {
		given.plan, given.asked, err = t.approveWrite(ctx, offered.plan, given.args)
	} else {
		err = t.askAboutTool(ctx, call.Name)
	}
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.approvals[call.ID] = given
	return nil
}

// approveWrite plans under every policy: the calls of one step run in any order,
// so a Read beside a Write must not count as having seen the file.
func (t *Tools) approveWrite(ctx context.Context, planner planner, args arguments) (p *plan, asked bool, err error) {
	t.asking.Lock()
	defer t.asking.Unlock()
	policy, err := t.mayWrite(ctx)
	if err != nil {
		return nil, false, err
	}
	t.mu.Lock()
	p, err = planner(t, ctx, args)
	t.mu.Unlock()
	if err != nil || policy == Yolo && !p.masks.removes && !selection.IsConvention(p.path) {
		return p, false, err
	}
	if t.guard.opts.Asker == nil && selection.IsConvention(p.path) {
		return nil, false, about(p.path, errConvention)
	}
	subject, question := p.question()
	err = t.ask(ctx, subject, question, p.prompt)
	if reason, ok := errors.AsType[reasonError](err); ok && t.opts.OnReason != nil {
		t.opts.OnReason(string(reason), p.path, p.patch)
	}
	return p, true, err
}

// question words a write for the person. "All of this turn" covers only writes of the same subject.
func (p *plan) question() (subject, question string) {
	verb := "change"
	if p.before == nil {
		verb = "create"
	}
	switch {
	case p.masks.removes:
		return "removing a secret", fmt.Sprintf("Let the agent change %s, and remove a secret that it cannot see?", p.path)
	case selection.IsConvention(p.path):
		return "conventions", fmt.Sprintf("Let the agent %s %s, which tells it how to review?", verb, p.path)
	}
	return editTool, fmt.Sprintf("Let the agent %s %s?", verb, p.path)
}

// mayWrite returns the policy in force, unless it or the state of git forbids writing.
func (t *Tools) mayWrite(ctx context.Context) (Policy, error) {
	policy, err := t.policyNow()
	if err != nil {
		return policy, err
	}
	if policy == Review {
		return policy, errReadOnly
	}
	if wait := t.guard.opts.BeforeWrite; wait != nil {
		if err := wait(ctx); err != nil {
			return policy, err
		}
	}
	if t.opts.Hold != nil {
		if why := t.opts.Hold(); why != "" {
			return policy, fmt.Errorf("nothing can be written now (%s); describe the change in your reply instead", why)
		}
	}
	return policy, nil
}

func (t *Tools) needsAsking(name string) bool {
	return slices.Contains(t.guard.opts.Config.Tools.Ask, name)
}

// askAboutTool shows no arguments, since they may hold secrets.
func (t *Tools) askAboutTool(ctx context.Context, name string) error {
	if !t.needsAsking(name) {
		return nil
	}
	if t.guard.opts.Asker == nil {
		return fmt.Errorf("%s needs the person's approval, and there is no terminal to ask on; carry on without it", name)
	}
	t.asking.Lock()
	defer t.asking.Unlock()
	return t.ask(ctx, name, fmt.Sprintf("Let the agent use %s?", name), "")
}

// ask remembers "all of this turn" for one subject only. The caller holds t.asking.
func (t *Tools) ask(ctx context.Context, subject, question, patch string) error {
	if t.allowed[subject] {
		return nil
	}
	answer, err := t.guard.opts.Asker.Ask(ctx, question, patch)
	switch {
	case err != nil:
		return fmt.Errorf("the person could not be asked (%w); describe what you want in your reply instead", err)
	case answer.Yes || answer.All:
		t.allowed[subject] = answer.All
		return nil
	case answer.Reason != "":
		return reasonError(answer.Reason)
	}
	return errors.New("the person declined; do not try this again")
}

// takeApproval uses up the approval of this very call, if it has one.
func (t *Tools) takeApproval(name, id string, args arguments) *approval {
	t.mu.Lock()
	defer t.mu.Unlock()
	given, ok := t.approvals[id]
	delete(t.approvals, id)
	if !ok || given.tool != name || given.args != args {
		return nil
	}
	return &given
}
