package guard

import "slices"

// Consulted lists the files that the agent has read or found a match in, which its reply may quote.
func (t *Tools) Consulted() (paths []string) {
	for path := range t.consulted.Range {
		paths = append(paths, path.(string))
	}
	slices.Sort(paths)
	return paths
}
