package main

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// uiFile is the script that the loader imports when an element is first needed. It is linked apart.
const uiFile = "hostcheck-ui.js"

// link joins ES modules into one script that runs the entries in order, so that
// the offline file needs no import. With asModule, it exports what they do.
// generated has the source of modules that are in no file.
func link(files fs.FS, generated map[string]string, asModule bool, entries ...string) (string, error) {
	var start strings.Builder
	for _, entry := range entries {
		fmt.Fprintf(&start, "export * from %q;\n", "./"+entry)
	}
	format := api.FormatIIFE
	if asModule {
		format = api.FormatESModule
	}
	result := api.Build(api.BuildOptions{
		Stdin:   &api.StdinOptions{Contents: start.String()},
		Bundle:  true,
		Format:  format,
		Charset: api.CharsetUTF8,
		Plugins: []api.Plugin{modulesOf(files, generated)},
	})
	if len(result.Errors) > 0 {
		messages := api.FormatMessages(result.Errors, api.FormatMessagesOptions{Kind: api.ErrorMessage})
		return "", errors.New(strings.Join(messages, ""))
	}
	return string(result.OutputFiles[0].Contents), nil
}

// modulesOf has esbuild read the site's own modules and no others, by names
// that do not depend on where the checkout is.
func modulesOf(files fs.FS, generated map[string]string) api.Plugin {
	const namespace = "static"
	resolve := func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		if args.Path == "./"+uiFile {
			return api.OnResolveResult{Path: args.Path, External: true}, nil
		}
		return api.OnResolveResult{Path: path.Join(path.Dir(args.Importer), args.Path), Namespace: namespace}, nil
	}
	load := func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		if source, found := generated[args.Path]; found {
			return api.OnLoadResult{Contents: &source}, nil
		}
		data, err := fs.ReadFile(files, args.Path)
		return api.OnLoadResult{Contents: new(string(data))}, err
	}
	return api.Plugin{Name: namespace, Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: "."}, resolve)
		build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: namespace}, load)
	}}
}
