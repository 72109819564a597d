package secrets

import (
	"math/bits"

	"hostcheck/contract/wire"
)

// search finds any number of secrets in time that is linear in the text. It is
// Aho and Corasick's automaton, fed once with the text as it is and once with its escapes undone.
type search struct {
	// nodes is the trie of the spellings. The root is 0, and has its children in a table.
	nodes []node
	roots [256]int32
	// lengths and secrets say, for each spelling, how long it is and whose.
	lengths, secrets []int
	// starts is a ring of the offsets at which the last bytes were spelt.
	starts []int
}

type node struct {
	child, sibling int32
	// fallback is the node of the longest suffix that starts a spelling.
	fallback int32
	// spelling is 1 more than the index of the longest spelling that ends here, or 0.
	spelling int32
	label    byte
}

// maxEncoded is how many of the surest secrets are searched for in base64 and hex too, which takes ten times the memory.
const maxEncoded = 100

func newSearch(secrets []string) *search {
	s := &search{nodes: []node{{}}}
	longest := 0
	for i, secret := range secrets {
		spellings := []string{secret, canonical(secret)}
		if i < maxEncoded && len(secret) >= shortSecret {
			spellings = append(spellings, encodings(secret)...)
		}
		for _, spelling := range spellings {
			s.insert(spelling, i)
			longest = max(longest, len(spelling))
		}
	}
	s.starts = make([]int, 1<<bits.Len(uint(longest)))
	s.link()
	return s
}

// child is the node after parent by a byte, or 0.
func (s *search) child(parent int32, b byte) int32 {
	if parent == 0 {
		return s.roots[b]
	}
	child := s.nodes[parent].child
	for child != 0 && s.nodes[child].label != b {
		child = s.nodes[child].sibling
	}
	return child
}

func (s *search) insert(spelling string, secret int) {
	var at int32
	for i := range len(spelling) {
		b := fold(spelling[i])
		child := s.child(at, b)
		if child == 0 {
			child = int32(len(s.nodes))
			s.nodes = append(s.nodes, node{label: b, sibling: s.nodes[at].child})
			s.nodes[at].child = child
		}
		if at == 0 {
			s.roots[b] = child
		}
		at = child
	}
	if at != 0 && s.nodes[at].spelling == 0 {
		s.lengths, s.secrets = append(s.lengths, len(spelling)), append(s.secrets, secret)
		s.nodes[at].spelling = int32(len(s.lengths))
	}
}

// link sets the fallbacks, shallow nodes first.
func (s *search) link() {
	queue := make([]int32, 1, len(s.nodes))
	for i := 0; i < len(queue); i++ {
		parent := queue[i]
		for child := s.nodes[parent].child; child != 0; child = s.nodes[child].sibling {
			n := &s.nodes[child]
			if parent != 0 {
				n.fallback = s.step(s.nodes[parent].fallback, n.label)
			}
			if n.spelling == 0 {
				n.spelling = s.nodes[n.fallback].spelling
			}
			queue = append(queue, child)
		}
	}
}

func (s *search) step(at int32, b byte) int32 {
	for ; at != 0; at = s.nodes[at].fallback {
		if child := s.child(at, b); child != 0 {
			return child
		}
	}
	return s.roots[b]
}

// scan reports each place where a secret is spelt, in the order of their ends. With unescape, escapes are undone first.
func (s *search) scan(data []byte, unescape bool, found func(secret int, span wire.Span)) {
	var state int32
	read, ring := 0, len(s.starts)-1
	for at := 0; at < len(data); {
		start, b := at, data[at]
		at++
		if unescape && (b == '%' || b == '\\' || b == '&') {
			b, at = unescaped(data, start)
		}
		if state == 0 && s.roots[fold(b)] == 0 || unescape && isIgnored(b) {
			continue
		}
		s.starts[read&ring] = start
		read++
		state = s.step(state, fold(b))
		if spelling := s.nodes[state].spelling; spelling != 0 {
			first := s.starts[(read-s.lengths[spelling-1])&ring]
			found(s.secrets[spelling-1], wire.Span{Offset: first, Length: at - first})
		}
	}
}
