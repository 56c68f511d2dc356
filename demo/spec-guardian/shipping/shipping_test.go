package shipping

import "testing"

func TestCost(t *testing.T) {
	for _, c := range []struct{ order, grams, want int }{
		{4999, 1000, 490 + 120},
		{4999, 1001, 490 + 2*120},
		{5000, 1000, 0},
	} {
		if got := Cost(c.order, c.grams); got != c.want {
			t.Fatalf("Cost(%d, %d) = %d, want %d", c.order, c.grams, got, c.want)
		}
	}
}
