package selection

// Reason says why a path is closed, in words for the person.
type Reason string

// These keep a file from being sent, read or written. Where several hold, the first is given.
const (
	Open           Reason = ""
	VersionControl Reason = "version control's own data"
	State          Reason = "Hypervigilant's state"
	Secret         Reason = "secret file"
	RenamedSecret  Reason = "renamed from a secret file"
	Encrypted      Reason = "secret file, which git encrypts"
	Ignored        Reason = "ignored by git"
	Excluded       Reason = "named by exclude" // the only one that a person can waive for a turn
	Unknown        Reason = "its rules cannot be read"
)

// These only keep a file from being written.
const (
	Control   Reason = "configures Hypervigilant, Letta, git's hooks or git's filters"
	Unignores Reason = "would make git ignore less"
	Sparse    Reason = "tracked, and hidden by a sparse checkout"
)

// IsSecret reports the reasons that `[secrets] allow` waives.
func (r Reason) IsSecret() bool { return r == Secret || r == RenamedSecret || r == Encrypted }
