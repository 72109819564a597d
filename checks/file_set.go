package checks

// File is one of the files that an option's value is made from.
type File struct {
	Name string
	Data []byte
}

// FileSet describes an option of the type [OptionJSON] whose value is made from several files, or from a folder.
type FileSet struct {
	// Patterns are globs below a folder that find the candidates, and Wanted tells by its name whether to read one.
	Patterns []string
	Wanted   func(name string) bool
	// Recognise tells such a file by its content, so that it may be given among the inputs.
	Recognise func(File) (readAs string, is bool)
	// Read makes the value from the files, together with any that the options already have.
	Read func(Options, []File) (any, error)
	// Load is set if the files are a recording. Read then gives [*RecordingFiles], which an engine
	// reads before a live run, and Load makes the value from what they hold.
	Load func(name string, t *Transcript) any
}
