package tinymodel

import (
	"bytes"
	"encoding/binary"
)

// The numbers by which a GGUF file names the types of values.
const (
	typeUint32  uint32 = 4
	typeInt32   uint32 = 5
	typeFloat32 uint32 = 6
	typeString  uint32 = 8
	typeArray   uint32 = 9
)

const (
	ggufVersion = 3
	alignment   = 32
	tensorF32   = 0
)

// gguf builds a model file: settings, then a table of tensors, then their numbers.
type gguf struct {
	settings, table, numbers bytes.Buffer
	settingCount, tensors    uint64
}

// set takes a uint32, a float32, a string, or a list of strings, float32s or int32s.
func (g *gguf) set(key string, value any) {
	g.settingCount++
	write(&g.settings, key)
	switch v := value.(type) {
	case uint32:
		write(&g.settings, typeUint32, v)
	case float32:
		write(&g.settings, typeFloat32, v)
	case string:
		write(&g.settings, typeString, v)
	case []int32:
		write(&g.settings, typeArray, typeInt32, uint64(len(v)), v)
	case []float32:
		write(&g.settings, typeArray, typeFloat32, uint64(len(v)), v)
	case []string:
		write(&g.settings, typeArray, typeString, uint64(len(v)))
		for _, text := range v {
			write(&g.settings, text)
		}
	}
}

// tensor adds weights of a shape, whose first number is the length of a row.
func (g *gguf) tensor(name string, weights []float32, shape ...uint64) {
	g.tensors++
	write(&g.table, name+".weight", uint32(len(shape)), shape, uint32(tensorF32), uint64(g.numbers.Len()))
	write(&g.numbers, weights)
	pad(&g.numbers)
}

func (g *gguf) bytes() []byte {
	var file bytes.Buffer
	write(&file, []byte("GGUF"), uint32(ggufVersion), g.tensors, g.settingCount, g.settings.Bytes(), g.table.Bytes())
	pad(&file)
	return append(file.Bytes(), g.numbers.Bytes()...)
}

func write(to *bytes.Buffer, values ...any) {
	for _, value := range values {
		if text, ok := value.(string); ok {
			write(to, uint64(len(text)), []byte(text))
		} else if err := binary.Write(to, binary.LittleEndian, value); err != nil {
			panic(err)
		}
	}
}

func pad(b *bytes.Buffer) { b.Write(make([]byte, -b.Len()&(alignment-1))) }
