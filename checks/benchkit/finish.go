package benchkit

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"slices"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

const (
	wantFinish      = "a live episode, or saved exchanges with finish"
	fixSecondFinish = "Keep the result of finish, and give it again."
)

var finishChecks = []check{
	{Info: checks.Info{
		ID: "finish.inventory", Party: checks.Server, Phase: phaseEnd,
		Rule: "finish gives exactly the session_id, files, artifacts and cleanup_error. Each file has a safe, " +
			"unique path, a size and a SHA-256, and each artifact names a listed file.",
		Why: "The client copies these files into the run's record, so it refuses an inventory that could write elsewhere.",
	}, Run: finishInventory},
	{Info: checks.Info{
		ID: "finish.cleanup", Party: checks.Server, Phase: phaseEnd,
		Rule: "cleanup_error is null.",
		Why:  "The client fails the episode on any other value, and after native_close_failed the server stays busy for good.",
	}, Run: finishCleanup},
	{Info: checks.Info{
		ID: "finish.repeat", Party: checks.Server, Phase: phaseEnd,
		Rule: "A second finish gives the same result. Otherwise this warns.",
		Why:  "It is the only way to get the inventory again after a lost reply.",
	}, Run: finishRepeat},
	{Info: checks.Info{
		ID: "artifact.read", Party: checks.Server, Phase: phaseEnd,
		Rule: "Each chunk is base64 of at most 1 MiB within its file, the chunks of a file match its SHA-256, and a path that is not listed is refused.",
		Why:  "The client fails the episode on a file that differs from the inventory, and a server must give out nothing else.",
	}, Run: artifactRead},
}

func finishInventory(e *evidence, o *checks.Outcome) {
	files := 0
	count := e.results(o, "finish", func(fs *contract.Findings, c *call) {
		if c.earlier == nil {
			files += c.result.Get("files").Len()
			spec.ReviewFinish(fs, c.result, c.params.Get("session_id"))
		}
	})
	if count == 0 {
		e.lackEpisode(o, wantFinish)
	}
	o.Pass("%s listed, each with a safe path", checks.Plural(files, "file"))
}

func finishCleanup(e *evidence, o *checks.Outcome) {
	count := 0
	for _, c := range e.calls {
		if v := c.result.Get("cleanup_error"); c.op == "finish" && c.earlier == nil && (v.Kind() == wire.Null || v.Kind() == wire.String) {
			count++
			c.inspect(o, func(fs *contract.Findings) {
				if v.Kind() == wire.String {
					fs.Fail(v, "is %s, not null: the client fails the episode", v).WithFix(fixCleanup(v.Text()))
				}
			})
		}
	}
	if count == 0 {
		e.lackEpisode(o, wantFinish)
	}
	o.Pass("the simulator closed cleanly")
}

func fixCleanup(code string) string {
	switch code {
	case "native_close_failed":
		return "Mend the adapter's close, and restart the server: it opens no more episodes."
	case "native_artifacts_failed":
		return "Make the adapter's artifacts return a dict of names and paths inside the episode's folder."
	case "named_artifact_missing":
		return "Write each file that the adapter's artifacts names, by the time that close returns."
	}
	return "Send null when the simulator closed cleanly."
}

func finishRepeat(e *evidence, o *checks.Outcome) {
	count := e.refusals(o, "finish.repeat", "")
	for _, c := range e.calls {
		if c.op == "finish" && c.earlier != nil && c.result.Exists() {
			count++
			c.inspect(o, func(fs *contract.Findings) { differs(fs, c, fixSecondFinish) })
		}
	}
	if count == 0 {
		e.lackEpisode(o, "a live episode, or saved exchanges with two of finish")
	}
	o.Pass("a second finish gave the same result")
}

// download is a file that is being read from its start.
type download struct {
	digest hash.Hash
	read   int64
}

func artifactRead(e *evidence, o *checks.Outcome) {
	type file struct {
		session *session
		path    string
	}
	downloads, verified := map[file]*download{}, map[file]bool{}
	verify := func(s *session, f spec.File, digest hash.Hash) {
		verified[file{s, f.Path}] = true
		if sum := hex.EncodeToString(digest.Sum(nil)); sum != f.SHA256.Text() {
			s.finish.inspect(o, func(fs *contract.Findings) {
				fs.Fail(f.SHA256, "is not the SHA-256 of %s as it was read, which is %s", wire.Quote(f.Path), sum).
					WithFix("Hash each file once the simulator has closed it, and change none afterwards.")
			})
		}
	}
	count := e.results(o, "read_artifact", func(fs *contract.Findings, c *call) {
		if c.wrong != nil {
			return
		}
		at, left := file{c.session, c.params.Get("path").Text()}, int64(-1)
		offset, _ := c.params.Get("offset").Int()
		if c.session != nil && c.session.files[at.path].Path != "" {
			left = c.session.files[at.path].Size - offset
		}
		chunk, _ := spec.ReviewChunk(fs, c.result, left)
		if offset == 0 {
			downloads[at] = &download{digest: sha256.New()}
		}
		if d := downloads[at]; d != nil && d.read == offset {
			d.digest.Write(chunk)
			d.read += int64(len(chunk))
			if int64(len(chunk)) == left {
				verify(c.session, c.session.files[at.path], d.digest)
			}
		}
	})
	listed := 0
	for _, s := range e.sessions {
		listed += len(s.files)
		if s.files == nil {
			continue
		}
		for _, f := range spec.ReadFiles(s.finish.result) {
			if f.Size == 0 { // the client never asks for an empty file, but does test its hash
				verify(s, f, sha256.New())
			}
		}
	}
	probed := slices.ContainsFunc(e.calls, func(c *call) bool { return c.wrongFor("artifact.read") })
	if count == 0 && !probed {
		e.lackEpisode(o, "a live episode, or saved exchanges with read_artifact")
	}
	const whole = "%d of %s read whole, each with the right SHA-256"
	switch files := checks.Plural(listed, "listed file"); {
	case listed == 0:
		o.Pass("%s in due form, and no listed file to verify", checks.Plural(count, "chunk"))
	case len(verified) < listed && e.live():
		o.Pass(whole+"; a run reads at most %d MiB, in %d requests", len(verified), files, maxDownload>>20, maxReads)
	default:
		o.Pass(whole, len(verified), files)
	}
}
