// Package tinymodel writes a model of a few megabytes, and serves it with the real Ollama and llama-server.
//
// The model is not trained, and reads nothing: each token follows from the one before. It answers every prompt
// with Reply, unless exactly one tool is on offer, which it then calls once.
package tinymodel

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"hypervigilant/internal/backend"
)

// Reply is all that the model ever says.
const Reply = "Looks fine.\nVerdict: clean"

// DeclaredWindow is the window in the model's file. A provider serves what it is told to, up to that.
const DeclaredWindow = 65536

const (
	call = `<tool_call>` + "\n" + `{"name": "` + backend.TrialTool + `", "arguments": {}}` + "\n" + `</tool_call>`
	// cue ends a prompt that is to be answered by the call.
	cue = "<|call|>"

	width = 32 // of every layer
)

// The kinds of token.
const (
	ordinary int32 = 1
	unknown  int32 = 2
	control  int32 = 3
	rawByte  int32 = 6
)

// The tokens that the weights single out.
const (
	startToken = iota + 1
	endToken
	cueToken
	replyToken
	callToken
)

// Model returns the GGUF file. Each word of corpus is one token, as with a real model, and so is each digit.
func Model(corpus string) []byte {
	var g gguf
	g.set("general.architecture", "llama")
	g.set("general.file_type", uint32(tensorF32))
	g.set("llama.context_length", uint32(DeclaredWindow))
	g.set("llama.block_count", uint32(1))
	g.set("llama.embedding_length", uint32(width))
	g.set("llama.feed_forward_length", uint32(width))
	g.set("llama.rope.dimension_count", uint32(width))
	g.set("llama.attention.head_count", uint32(1))
	g.set("llama.attention.head_count_kv", uint32(1))
	g.set("llama.attention.layer_norm_rms_epsilon", float32(1e-5))
	g.set("tokenizer.chat_template", jinjaTemplate)
	addWeights(&g, addVocabulary(&g, corpus))
	return g.bytes()
}

// addVocabulary returns the number of tokens.
func addVocabulary(g *gguf, corpus string) int {
	var texts []string
	var scores []float32
	var kinds []int32
	add := func(kind int32, text string) {
		// The tokenizer joins neighbours by score, so a word grows from its first letter.
		texts, scores, kinds = append(texts, strings.ReplaceAll(text, " ", "▁")), append(scores, float32(len(text))), append(kinds, kind)
	}
	add(unknown, "<unk>")
	add(control, "<s>")
	add(control, "</s>")
	add(control, cue)
	add(ordinary, Reply)
	add(ordinary, call)
	beginnings := map[string]bool{" ": true}
	for b := range 256 {
		add(rawByte, fmt.Sprintf("<0x%02X>", b))
	}
	for _, word := range regexp.MustCompile(`[A-Za-z]+|[{}\[\]":,]+`).FindAllString(corpus, -1) {
		for end := 1; end <= len(word); end++ {
			beginnings[word[:end]], beginnings[" "+word[:end]] = true, true
		}
	}
	for _, text := range slices.Sorted(maps.Keys(beginnings)) {
		add(ordinary, text)
	}
	g.set("llama.vocab_size", uint32(len(texts)))
	g.set("tokenizer.ggml.model", "llama")
	g.set("tokenizer.ggml.tokens", texts)
	g.set("tokenizer.ggml.scores", scores)
	g.set("tokenizer.ggml.token_type", kinds)
	g.set("tokenizer.ggml.bos_token_id", uint32(startToken))
	g.set("tokenizer.ggml.eos_token_id", uint32(endToken))
	return len(texts)
}

// addWeights makes the one block add nothing. A token's embedding then simply names the token that follows it.
func addWeights(g *gguf, tokens int) {
	const certain = 10
	special := map[int]int{cueToken: callToken, callToken: endToken, replyToken: endToken}
	embedding, output := make([]float32, tokens*width), make([]float32, tokens*width)
	for token := range tokens {
		next, ok := special[token]
		if !ok {
			next = replyToken
		}
		embedding[token*width+next], output[next*width+next] = 1, certain
	}
	g.tensor("token_embd", embedding, width, uint64(tokens))
	g.tensor("output", output, width, uint64(tokens))
	for _, name := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		g.tensor(name, slices.Repeat([]float32{1}, width), width)
	}
	for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"} {
		g.tensor("blk.0."+name, make([]float32, width*width), width, width)
	}
}

// jinjaTemplate lays a conversation out for llama-server, which learns from it what a tool call looks like.
const jinjaTemplate = `{% for tool in tools or [] %}{{ tool | tojson }}
{% endfor %}{% for m in messages %}[{{ m.role }}]
{{ m.content or '' }}{% for c in m.tool_calls or [] %}<tool_call>
{"name": "{{ c.function.name }}", "arguments": {{ c.function.arguments | tojson }}}
</tool_call>{% endfor %}</s>{% endfor %}{% if add_generation_prompt %}[assistant]
{% if tools and tools[0].function.name == '` + backend.TrialTool + `' and messages[-1].role == 'user' %}` + cue + `{% endif %}{% endif %}`

// The same for Ollama, which offers tools only to a model whose template mentions them.
const (
	plainTemplate = `{{ range .Messages }}[{{ .Role }}] {{ .Content }}{{ end }}[assistant]`
	toolsTemplate = `{{ range .Tools }}{{ . }}{{ end }}{{ $last := "" }}{{ range .Messages }}{{ $last = .Role }}[{{ .Role }}] {{ .Content }}` +
		`{{ if .ToolCalls }}{{ range .ToolCalls }}<tool_call>{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}</tool_call>{{ end }}{{ end }}` +
		`{{ end }}[assistant]{{ if and (eq (len .Tools) 1) (eq $last "user") }}` + cue + `{{ end }}`
)
