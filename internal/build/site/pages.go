package main

import (
	"context"

	"github.com/a-h/templ"

	"hostcheck/web"
	"hostcheck/web/reference"
	"hostcheck/web/workshop"
)

// pages lists the pages of the site. The offline file opens on the first.
func pages(ctx context.Context, home templ.Component) ([]web.Page, error) {
	checks, err := reference.Content(ctx)
	if err != nil {
		return nil, err
	}
	return []web.Page{
		{File: "index.html", Title: "Does your model server speak the contract?", Body: home},
		{File: "checks.html", Title: "The checks", Body: checks, Styles: []string{"views/views*.css"}},
		{
			File: "workshop.html", Title: "A tour and exercises", Body: workshop.Content(),
			Styles: []string{"src/workshop.css"}, Scripts: []string{"src/workshop.js"},
		},
	}, nil
}
