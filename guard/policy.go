package guard

import (
	"hypervigilant/internal/config"
	"hypervigilant/internal/store"
)

// Policy says whether the agent may write.
type Policy string

// The policies, from the strictest.
const (
	Review Policy = "review" // it may not
	Ask    Policy = "ask"    // the person approves each write
	Yolo   Policy = "yolo"   // it may, within the guard
)

const policySetting = "policy"

// ConfiguredPolicy is the policy that holds without an override.
func ConfiguredPolicy(cfg *config.Config) Policy {
	if cfg.Mode == config.ModeReview {
		return Review
	}
	return Ask
}

// CurrentPolicy is the stored override, or else the configured policy.
// No override gives a diff-only remote any access.
func CurrentPolicy(st *store.Store, cfg *config.Config) (policy Policy, overridden bool, err error) {
	stored, err := st.Setting(policySetting)
	if err != nil || cfg.DiffOnly() {
		return Review, false, err
	}
	switch policy = Policy(stored); policy {
	case Review, Ask, Yolo:
		return policy, true, nil
	}
	return ConfiguredPolicy(cfg), false, nil
}

// SetPolicy overrides the configured policy; "" removes the override.
func SetPolicy(st *store.Store, policy Policy) error {
	return st.UpdateDurably(func(tx *store.Tx) error { return SetPolicyIn(tx, policy) })
}

// SetPolicyIn is SetPolicy as part of a larger transaction.
func SetPolicyIn(tx *store.Tx, policy Policy) error {
	return tx.SetSetting(policySetting, string(policy))
}
