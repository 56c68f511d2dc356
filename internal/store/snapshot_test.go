package store

import (
	"fmt"
	"testing"
)

func TestTextsWasteLittleSpace(t *testing.T) {
	const files = 200
	for _, size := range []int{1100, 1400, 2100, 2700, 4200, 9000} {
		st := openTestStore(t, t.TempDir())
		texts := map[string]PackedText{}
		for i := range files {
			texts[fmt.Sprintf("%d.md", i)] = make(PackedText, size)
		}
		const selectSize = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
		empty, _ := single[int](st.db, selectSize)
		mustUpdate(t, st, func(tx *Tx) error { return tx.PutSnapshotTexts("", texts) })
		full, err := single[int](st.db, selectSize)
		if each := (full - empty) / files; err != nil || each < size || each > size*5/4 {
			t.Errorf("a text of %d bytes takes %d: %v", size, each, err)
		}
	}
}
