// Package shell writes text for a POSIX shell.
package shell

import "strings"

// Quote makes text one word that the shell takes as it is.
func Quote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,:/"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return InQuotes(text)
}

// InQuotes is [Quote] with quotes even where none are needed, for a word that the reader may go on to edit.
func InQuotes(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
