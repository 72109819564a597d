package views

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"hostcheck/checks/picture"
	"hostcheck/contract/ndarray"
	"hostcheck/contract/wire"
)

// unpacked decodes v if it is a packed array.
func unpacked(v wire.Value, p *paper) templ.Component {
	const mostRows, mostColumns = 64, 32
	a, isPacked := ndarray.Read(v)
	if !isPacked {
		return templ.NopComponent
	}
	count, _, readable := a.Reader()
	if !readable {
		return note("Not decoded: its " + picture.Size(len(a.Data)) + " are not plain numbers that fill " + a.String() + ".")
	}
	if count == 0 {
		return templ.NopComponent
	}
	width, lead := 1, []int64{int64(count)}
	if rank := len(a.Shape); rank > 1 {
		width, lead = int(a.Shape[rank-1]), a.Shape[:rank-1]
	}
	rows := count / width
	if a.DType == "uint8" && count > mostRows*mostColumns {
		rows = min(rows, 4) // the image tells more
	}
	const cellSize = 20 // bytes of HTML
	if !p.admit(cellSize * min(rows, mostRows) * min(width, mostColumns)) {
		return note(leftOut)
	}
	t := picture.Table{Caption: "Decoded " + a.String(), Head: []string{"index"}, Omitted: count/width - min(rows, mostRows)}
	for column := range min(width, mostColumns) {
		t.Head = append(t.Head, strconv.Itoa(column))
	}
	if width > mostColumns {
		t.Caption += fmt.Sprintf(", the first %d of %d columns", mostColumns, width)
	}
	for r := range min(rows, mostRows) {
		cells := []string{indexText(r, lead)}
		for column := range min(width, mostColumns) {
			cells = append(cells, a.Text(r*width+column))
		}
		t.Rows = append(t.Rows, cells)
	}
	return showLater(func() picture.Part { return picture.Group{picture.ArrayImage(a, a.String()), t} })
}

// indexText writes the position of a row in the leading axes, as in [0,12].
func indexText(row int, axes []int64) string {
	indices := make([]string, len(axes))
	for i, length := range slices.Backward(axes) {
		indices[i], row = strconv.Itoa(row%int(length)), row/int(length)
	}
	return "[" + strings.Join(indices, ",") + "]"
}
