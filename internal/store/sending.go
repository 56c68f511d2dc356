package store

// IsSending reports whether a process that is still there has claimed the job.
func (s *Store) IsSending(job Job) bool { return job.slot != 0 && IsLocked(s.dir, slotLock(job.slot)) }
