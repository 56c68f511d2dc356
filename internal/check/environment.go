package check

import (
	"os"
	"slices"
	"strings"

	"hypervigilant/internal/backend/runtime"
	"hypervigilant/internal/config"
	"hypervigilant/internal/git"
)

// environment is ours, less the credentials for Letta and for model providers. Other secrets stay, as tests may need them.
func (c *Checker) environment() []string {
	return slices.DeleteFunc(git.OutsideHook(os.Environ()), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		if strings.EqualFold(name, config.CloudKeyVariable) || strings.EqualFold(name, c.Config.Connection.AuthTokenEnv) && name != "" {
			return true
		}
		isOurs := runtime.IsProviderVariable(name) || strings.HasPrefix(strings.ToUpper(name), "LETTA_")
		return c.Secrets.HoldsCredential(value) || isOurs && len(c.secretsIn("", entry)) > 0
	})
}

// secretsIn lists the values that masking would hide in a text.
func (c *Checker) secretsIn(path, text string) (values []string) {
	for _, span := range c.Secrets.Find(path, text) {
		values = append(values, text[span.Start:span.End])
	}
	return values
}
