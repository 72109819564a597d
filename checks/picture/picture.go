// Package picture describes the evidence of a run as plain data: notes, tables,
// plots, drawings and images. A protocol says what to show with it, and package
// views turns that into HTML.
//
// Text from a host or a user must pass through [Plain], which bounds it.
package picture

// Panel is one titled section of evidence.
type Panel struct {
	ID, Title string
	// Folded panels start closed. Heavy ones start open, but the page draws them after the verdict is shown.
	Folded, Heavy bool
	// Draw is called when the panel is shown, which may be never.
	Draw func() Part
}

// HeavyInput is the size of input, in bytes, from which a panel is not worth the verdict's wait.
const HeavyInput = 256 << 10

// Part is a piece of a panel: one of this package's types. A nil Part shows nothing.
type Part interface{ part() }

// Note is a paragraph.
type Note string

// Heading names the parts that follow it.
type Heading string

// MaxRows is how many rows of a table are shown.
const MaxRows = 200

// Table has a header row, and a header cell at the start of each row.
type Table struct {
	Caption string
	Head    []string
	Rows    [][]string
	// Omitted counts the rows that the caller left out.
	Omitted int
}

// Fact is a named value. Its note is a word or two, such as "default".
type Fact struct{ Name, Value, Note string }

// Invalid is the note of a fact that is shown as a fault.
const Invalid = "invalid"

// Facts is a list of named values.
type Facts []Fact

// Figure is a drawing with its caption.
type Figure struct {
	Drawing *Drawing
	Legend  []Key
	Caption string
}

// Key is an entry of a legend.
type Key struct{ Class, Name string }

// Image is a file that a browser can show.
type Image struct {
	MediaType, Label string
	Data             []byte
}

// Chain is stages that each feed the next.
type Chain []Stage

// Stage is one link of a chain.
type Stage struct {
	Kind, Name string
	Lines      []string
	// Trouble says what is wrong with it, if anything is. That is a warning, unless it Fails.
	Trouble string
	Fails   bool
}

// Fold hides its content until the reader opens it.
type Fold struct {
	Summary string
	Content Part
}

// The ways to lay parts out.
type (
	// Group has them follow each other.
	Group []Part
	// Stack sets them one above the other, as one part.
	Stack []Part
	// Row sets them side by side where there is room.
	Row []Part
	// Grid sets plots in as many columns as fit.
	Grid []Part
	// Strip sets images three abreast, at any width.
	Strip []Part
	// Gallery sets images in as many columns as fit.
	Gallery []Part
)

func (Note) part()    {}
func (Table) part()   {}
func (Facts) part()   {}
func (Figure) part()  {}
func (Image) part()   {}
func (Chain) part()   {}
func (Fold) part()    {}
func (Group) part()   {}
func (Stack) part()   {}
func (Row) part()     {}
func (Grid) part()    {}
func (Gallery) part() {}
func (Heading) part() {}
func (Strip) part()   {}
