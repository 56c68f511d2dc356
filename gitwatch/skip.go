package gitwatch

// WhySkipped says what in a commit's message keeps it from being reviewed, or is "".
func (c Info) WhySkipped() string {
	switch {
	case isOptedOut(c.Message):
		return "its message says [skip hv]"
	case isAgents(c.Message):
		return "it is the agent's own"
	}
	return ""
}
