package deliver

import "hypervigilant/internal/store"

// A guest is a program, such as a coding agent, that talks to the reviewer. It may have read anyone's text, so
// its words count for less than the person's: their turn never writes, and is paced like a save. They have a
// conversation of their own, so that they cannot wait there for a later turn that may write or learn.
const GuestRoute = "coding-agent"

// IsGuest reports a guest's message. The route is stored with the job, so this holds for whichever process sends it.
func IsGuest(job *store.Job) bool { return job.Route == GuestRoute }
