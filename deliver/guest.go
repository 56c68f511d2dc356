package deliver

import "hypervigilant/internal/store"

// GuestRoute keeps a guest's words in a conversation of their own, so that they cannot wait there for a later
// turn that may write or learn. A guest is a program, such as a coding agent, that talks to the reviewer. It may
// have read anyone's text, so its turn never writes, and is paced like a save.
const GuestRoute = "coding-agent"

// IsGuest reports a guest's message. The route is stored with the job, so this holds for whichever process sends it.
func IsGuest(job *store.Job) bool { return job.Route == GuestRoute }
