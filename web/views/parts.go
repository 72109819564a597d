package views

import (
	"context"
	"encoding/base64"
	"io"

	"github.com/a-h/templ"

	"hostcheck/checks/picture"
)

// show turns a part of a picture into HTML.
func show(part picture.Part) templ.Component {
	switch part := part.(type) {
	case picture.Note:
		return note(string(part))
	case picture.Heading:
		return subheading(string(part))
	case picture.Table:
		return table(part)
	case picture.Facts:
		return facts(part...)
	case picture.Figure:
		return figure(part)
	case picture.Image:
		return embedImage(part)
	case picture.Chain:
		return chain(part)
	case picture.Fold:
		return folded(part.Summary, show(part.Content))
	case picture.Group:
		return showAll(part)
	case picture.Stack:
		return layout("hv-stack", part)
	case picture.Row:
		return layout("hv-row", part)
	case picture.Grid:
		return layout("hv-plots", part)
	case picture.Gallery:
		return layout("hv-gallery", part)
	case picture.Strip:
		return layout("hv-strip", part)
	}
	return templ.NopComponent
}

func showAll(parts []picture.Part) templ.Component {
	components := make([]templ.Component, len(parts))
	for i, part := range parts {
		components[i] = show(part)
	}
	return templ.Join(components...)
}

// showLater builds a part when it is rendered, which may be never.
func showLater(draw func() picture.Part) templ.Component {
	return later(func() templ.Component { return show(draw()) })
}

func embedImage(image picture.Image) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		if !paperOf(ctx).admit(len(image.Data)) {
			return note(image.Label+". "+leftOut).Render(ctx, w)
		}
		return imageFigure(dataURL(image.MediaType, image.Data), image.Label).Render(ctx, w)
	})
}

func dataURL(mediaType string, data []byte) string {
	return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(data)
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
