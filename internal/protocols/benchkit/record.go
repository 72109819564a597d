package benchkit

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/benchkit"
	spec "hostcheck/contract/benchkit"
	"hostcheck/internal/evidence/intake"
)

// recordRole gives the role that a file would have in a run record, and that record's folder.
func recordRole(name string) (role, folder string) {
	name = strings.ReplaceAll(name, `\`, "/")
	switch folder = path.Dir(name); path.Base(name) {
	case "manifest.json":
		return benchkit.RoleManifest, folder
	case "status.json":
		return benchkit.RoleStatus, folder
	case "summary.json":
		return benchkit.RoleSummary, folder
	case "episodes.jsonl":
		return benchkit.RoleEpisodes, folder
	case "result.json":
		if episodes := path.Dir(folder); path.Base(episodes) == "episodes" {
			return benchkit.RoleResult, path.Dir(episodes)
		}
		return benchkit.RoleReport, folder
	}
	return "", folder
}

// inRecord reports whether a file of a folder, named by its slash-separated
// path inside it, may be part of a run record or an exported report.
func inRecord(name string) bool {
	role, _ := recordRole(name)
	return role != ""
}

// readRecord takes the files of run records, byte for byte as the exporter
// would read them. A file on its own is left to be recognised by its content.
func readRecord(inputs []intake.Input) (t *checks.Transcript, rest []intake.Input, err error) {
	if len(inputs) == 1 && !inputs[0].InFolder {
		return nil, inputs, nil
	}
	// Another program's folder may have files of these names, and they are no host's replies.
	isOther := func(in intake.Input) bool { return !in.InFolder || !inRecord(in.Name) }
	t, rest = sortRecords(inputs)
	if t == nil && len(inputs) > 0 && !slices.ContainsFunc(inputs, isOther) {
		return nil, nil, errors.New("the folder holds no benchkit run record: none of its files names the schema " + spec.RecordID)
	}
	return t, rest, nil
}

// sortRecords finds the folders that are records. The names are common ones,
// so one file of the folder must also name the record's schema.
func sortRecords(inputs []intake.Input) (t *checks.Transcript, rest []intake.Input) {
	isRecord, marked := map[string]bool{}, map[string]bool{}
	for _, input := range inputs {
		if role, folder := recordRole(input.Name); role != "" && role != benchkit.RoleReport && !isRecord[folder] {
			isRecord[folder] = bytes.Contains(input.Data, []byte("starvla-rsi.eval/"))
		}
	}
	t = &checks.Transcript{Contract: benchkit.Protocol.Name}
	add := func(role, name string, data []byte) {
		t.Documents = append(t.Documents, &checks.Document{Role: role, Body: checks.NewBody(name, data)})
	}
	for _, input := range inputs {
		switch role, folder := recordRole(input.Name); {
		case input.Role != "":
			rest = append(rest, input)
		case role == benchkit.RoleReport && bytes.Contains(input.Data, []byte(spec.ReportID)):
			add(role, input.Name, input.Data)
		case role != "" && role != benchkit.RoleReport && isRecord[folder]:
			add(role, input.Name, input.Data)
			if input.InFolder && !marked[folder] {
				marked[folder] = true
				add(benchkit.RoleFolder, folder+"/", []byte{})
			}
		case !input.InFolder: // a record's folder has other files too, such as a source snapshot's manifest
			rest = append(rest, input)
		}
	}
	if len(t.Documents) == 0 {
		return nil, inputs
	}
	return t, rest
}

// maxZipped bounds the files that are taken from a zip.
const maxZipped = 200_000

// readZip reads the run records in a zip. Its entries are read into memory, and their names are only ever shown.
func readZip(body *checks.Body) (t *checks.Transcript, readAs string, err error) {
	if !bytes.HasPrefix(body.Data, []byte("PK\x03\x04")) && !bytes.HasPrefix(body.Data, []byte("PK\x05\x06")) {
		return nil, "", nil
	}
	archive, err := zip.NewReader(bytes.NewReader(body.Data), int64(len(body.Data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, "", fmt.Errorf("the zip is damaged or cut short (%w)", err)
	}
	var wanted []*zip.File
	room := uint64(checks.MaxRun)
	for _, entry := range archive.File {
		if !inRecord(entry.Name) || entry.Mode().IsDir() {
			continue
		}
		// The reader refuses an entry that runs past the size that it declares.
		wanted = append(wanted, entry)
		if entry.UncompressedSize64 > room || len(wanted) > maxZipped {
			return nil, "", fmt.Errorf("the zip's records are past hostcheck's limit of %d MiB unpacked, in %d files", checks.MaxRun>>20, maxZipped)
		}
		room -= entry.UncompressedSize64
	}
	inputs := make([]intake.Input, len(wanted))
	for i, entry := range wanted {
		inputs[i] = intake.Input{Name: body.Source.Name + "/" + strings.ReplaceAll(entry.Name, `\`, "/"), InFolder: true}
		if inputs[i].Data, err = unzip(entry); err != nil {
			return nil, "", fmt.Errorf("%q in the zip cannot be read (%w)", entry.Name, err)
		}
	}
	t, _ = sortRecords(inputs)
	if t == nil {
		return nil, "", errors.New("the zip holds no benchkit run record: that is a folder with manifest.json, status.json, summary.json and episodes.jsonl")
	}
	return t, "a zip of a run record", nil
}

func unzip(entry *zip.File) ([]byte, error) {
	if entry.Flags&1 != 0 {
		return nil, errors.New("it is encrypted")
	}
	content, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(content)
}
