package selection

import "context"

// Ignored reports which of these files are closed, as far as that can be told without the store.
func (s *Selection) Ignored(ctx context.Context, paths []string) ([]bool, error) {
	c := s.Access(nil).Checker(ctx, nil)
	c.renamed = map[string]bool{}
	reasons, err := c.All(paths)
	closed := make([]bool, len(paths))
	for i, reason := range reasons {
		closed[i] = reason != Open
	}
	return closed, err
}
