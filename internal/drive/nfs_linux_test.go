package drive

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTrueSizeWhateverIsCached(t *testing.T) {
	const limit = 600_000
	file, err := os.Create(filepath.Join(t.TempDir(), "a"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for _, size := range []int64{0, 1, 2, 3, limit, 10 * limit} {
		if err := file.Truncate(size); err != nil {
			t.Fatal(err)
		}
		for _, cached := range []int64{0, 1, 2, 3, limit} {
			got, err := TrueSize(int(file.Fd()), cached, limit)
			if stopped := got > limit && got < size; err != nil || size <= limit && got != size || size > limit && !stopped {
				t.Errorf("%d bytes, cached as %d: got %d, %v", size, cached, got, err)
			}
		}
	}
}
