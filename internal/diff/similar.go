package diff

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"hypervigilant/internal/change"
)

const (
	pieceBytes    = 64 // a longer line counts as several pieces
	sampledPieces = 32 // of a deleted file, by which an added one finds it
	commonPiece   = 16 // a piece in more deleted files than this points at none of them
	candidates    = 3  // deleted files that one added file is compared with in full
)

type match struct {
	deleted, added int
	share          float64
}

// pairSimilar pairs texts that have at least half their bytes in common, the most alike first.
func (p *pairing) pairSimilar() {
	added := p.unpaired(change.Add)
	if len(added) == 0 {
		return
	}
	holders := p.sampleDeleted()
	if len(holders) == 0 {
		return
	}
	var matches []match
	for _, i := range added {
		text := p.changes[i].New.Text
		own := pieces(text)
		for _, from := range likeliest(own, holders) {
			old := p.changes[from].Old.Text
			larger := max(len(old), len(text))
			if 2*min(len(old), len(text)) < larger {
				continue
			}
			if common := commonBytes(own, pieces(old)); 2*common >= larger {
				matches = append(matches, match{from, i, float64(common) / float64(larger)})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.share, a.share) })
	for _, m := range matches {
		if !p.taken[m.deleted] && !p.taken[m.added] {
			p.pair(m.deleted, m.added)
		}
	}
}

// sampleDeleted lists the deleted files under a few of their pieces, passing over the pieces
// that many files share, such as a licence header.
func (p *pairing) sampleDeleted() map[uint64][]int {
	holders := map[uint64][]int{}
	for _, i := range p.unpaired(change.Delete) {
		sampled := 0
		for _, hash := range slices.Sorted(maps.Keys(pieces(p.changes[i].Old.Text))) {
			if len(holders[hash]) > commonPiece {
				continue
			}
			holders[hash] = append(holders[hash], i)
			if sampled++; sampled == sampledPieces {
				break
			}
		}
	}
	return holders
}

// pieces counts the bytes of text under the hash of each line.
func pieces(text []byte) map[uint64]int {
	sizes := make(map[uint64]int, len(text)/pieceBytes)
	for line := range bytes.Lines(text) {
		for piece := range slices.Chunk(line, pieceBytes) {
			sizes[xxh3.Hash(bytes.TrimRight(piece, "\r\n"))] += len(piece)
		}
	}
	return sizes
}

func likeliest(own map[uint64]int, holders map[uint64][]int) []int {
	votes := map[int]int{}
	for hash := range own {
		if files := holders[hash]; len(files) <= commonPiece {
			for _, i := range files {
				votes[i]++
			}
		}
	}
	ranked := slices.SortedFunc(maps.Keys(votes), func(a, b int) int { return cmp.Or(votes[b]-votes[a], a-b) })
	return ranked[:min(len(ranked), candidates)]
}

func commonBytes(a, b map[uint64]int) int {
	common := 0
	for hash, size := range a {
		common += min(size, b[hash])
	}
	return common
}
