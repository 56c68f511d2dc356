package change

// Halves indexes changes by path, with each rename as a deletion and an addition.
func Halves(changes []Change) map[string]Change {
	files := make(map[string]Change, len(changes))
	for _, c := range changes {
		if c.OldPath != "" {
			files[c.OldPath] = Change{Path: c.OldPath, Old: c.Old}
			c.OldPath, c.Old = "", nil
		}
		files[c.Path] = c
	}
	return files
}
