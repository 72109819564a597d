package intake

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"hostcheck/checks"
)

// command is what a command line shows of the output below it.
type command struct {
	program string
	request checks.Request
	// exact is true when the output is the host's own bytes, with nothing piped after them.
	exact bool
	// headApart is true when curl -D sends the head to the terminal, past any pipe.
	headApart bool
}

// splitCommand splits a shell command into words, across quotes and continued lines, and returns its end.
func splitCommand(text []byte, at int) (words []string, end int) {
	var word []byte
	endWord := func() {
		if len(word) > 0 {
			words, word = append(words, string(word)), word[:0]
		}
	}
	for ; at < len(text) && text[at] != '\n'; at++ {
		switch b := text[at]; {
		case b == '\'' || b == '"':
			if size := quotedSize(text[at:]); size > 0 {
				word, at = append(word, text[at+1:at+size-1]...), at+size-1
			}
		case (b == '\\' || b == '`' || b == '^') && starts(bytes.TrimLeft(text[at+1:], " \r"), "\n"):
			endWord()
			at += bytes.IndexByte(text[at:], '\n')
		case isSpace(b):
			endWord()
		case b == '|':
			endWord()
			words = append(words, "|")
		default:
			word = append(word, b)
		}
	}
	endWord()
	return words, min(at+1, len(text))
}

// quotedSize is the length of the quoted word that starts text, or 0 if it is not closed in a command's length.
func quotedSize(text []byte) int {
	text = first(text, 1<<14)
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			return i + 1
		}
		if text[i] == '\\' && text[0] == '"' {
			i++
		}
	}
	return 0
}

var addressText = pattern(`^(?:https?://\S+|(?:[\w.-]*:\d+|localhost|\d[\d.]*|\$\{?\w+\}?)/\S*)$`)

// takesOtherAddress matches the options whose value is a file or an address, but not the one that is asked for.
var takesOtherAddress = pattern(`^(?:-[sSLkfiv]*[xeoD]|--proxy|--output|--dump-header)$`)

func parseCommand(words []string) (c command) {
	for len(words) > 0 && strings.Contains(words[0], "=") {
		words = words[1:]
	}
	if len(words) == 0 {
		return c
	}
	c.program = strings.TrimSuffix(path.Base(words[0]), ".exe")
	if !slices.Contains([]string{"curl", "wget", "http", "https", "xh"}, c.program) {
		return c
	}
	pipe := slices.Index(words, "|")
	c.exact = pipe < 0
	if !c.exact {
		words = words[:pipe]
	}
	stated, implied := "", "GET"
	for i, word := range words[1:] {
		switch name, value, _ := strings.Cut(word, "="); {
		case slices.Contains([]string{"GET", "POST", "DELETE", "OPTIONS", "HEAD", "PUT"}, strings.TrimPrefix(word, "-X")):
			stated = strings.TrimPrefix(word, "-X")
		case strings.HasSuffix(word, "/dev/stderr") || strings.HasSuffix(word, "/dev/tty"):
			c.headApart = true
		case name == "--method" || name == "--request":
			stated = cmp.Or(value, stated)
		case givesBody(c.program, word):
			implied = "POST"
		case c.request.URL == "" && addressText().MatchString(word) && !takesOtherAddress().MatchString(words[i]):
			c.request.URL = word
			if !strings.Contains(word, "://") {
				c.request.URL = "http://" + strings.NewReplacer("{", "", "}", "").Replace(word)
			}
		}
	}
	if c.request.URL != "" {
		c.request.Method = cmp.Or(stated, implied)
	}
	return c
}

// givesBody reports whether a word of a command gives the request a body.
func givesBody(program, word string) bool {
	isFlag := strings.HasPrefix(word, "--data") || strings.HasPrefix(word, "--post-") || word == "--json"
	return isFlag || program == "curl" && strings.HasPrefix(word, "-d") || word == "<" || strings.Contains(word, ":=")
}
