package ndarray

// Code is numpy's dtype.str for a type's name on a little-endian machine, such as "<f4". It is "" for an unknown name.
func Code(name string) string {
	for _, t := range types {
		switch {
		case t.name == name && t.code[1:] == "1":
			return "|" + t.code
		case t.name == name:
			return "<" + t.code
		}
	}
	return ""
}
