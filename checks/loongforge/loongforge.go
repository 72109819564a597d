// Package loongforge holds the 42 checks of LoongForge's policy protocol, the
// shorter list for its dialect openpi, and the driver that plays a runner.
package loongforge

import (
	"cmp"
	"errors"
	"slices"

	"hostcheck/checks"
	"hostcheck/checks/probe"
	"hostcheck/checks/replay"
	"hostcheck/checks/robot"
	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

// The roles of documents, and of frames that have no other. Saved runs hold
// all roles, so they never change.
const (
	roleMetadata  = "metadata"
	roleRequest   = "request"
	roleReply     = "reply"
	roleCrash     = "crash"
	roleHealth    = "health"
	roleClientLog = "client-log"
)

// The roles of frames whose purpose their content does not show.
const (
	roleIsolation = "isolation-probe"
	roleDisable   = "no-cache-probe"
	roleExtraKeys = "extra-keys-probe"
	roleStillOpen = "still-open-probe" // follows a refusal
	roleCleanup   = "cleanup"
)

// The roles of sockets.
const (
	socketMain       = "main"
	socketSpare      = "spare"       // replaces one that a probe cost
	socketAfterFatal = "after-fatal" // shows that the server lives on
	socketDialect    = "dialect"     // served only to tell the dialect
	socketStarVLA    = "starvla"
)

// The phases of a live run, in order.
const (
	phaseConnect = "connect"
	phaseCalls   = "calls"
)

const (
	nameLoongForge = "loongforge"
	nameOpenPI     = "openpi"
)

type check = checks.Check[*evidence]

// Protocol is LoongForge's policy protocol 1.0.
var Protocol = protocol(spec.LoongForge, &checks.Protocol{
	Name: nameLoongForge, Title: "LoongForge policy server 1.0", Contract: "loongforge.policy/1.0", Usage: loongForgeUsage,
	SchemaFiles: map[string][]byte{"loongforge-policy.v1.schema.json": spec.Schema.Source()},
}, slices.Concat(frameChecks("lf"), metadataChecks(), envelopeChecks(), inferChecks(), arrayChecks("lf"), actionChecks(),
	cacheChecks(), errorChecks(), []check{requestCheck(), healthCheck()}, compatChecks()))

// OpenPI is the protocol of openpi's WebsocketPolicyServer.
var OpenPI = protocol(spec.OpenPI, &checks.Protocol{Name: nameOpenPI, Title: "openpi policy server",
	Contract: "openpi.policy", Usage: openPIUsage}, openpiChecks())

func protocol(dialect spec.Dialect, p *checks.Protocol, list []check) *checks.Protocol {
	list = withLogs(list)
	p.Schemes, p.Checks, p.Drive = []string{"ws", "wss"}, checks.Infos(list), drive
	p.Advice = []checks.Info{checks.UnusedOption("lf.")}
	if dialect == spec.OpenPI {
		p.Advice = []checks.Info{checks.UnusedOption("openpi.")}
	}
	p.Detect = detect
	p.Recognise = func(body *checks.Body) string { return recognise(dialect, body) }
	p.Adopt = func(t *checks.Transcript) bool { return adopt(dialect, t) }
	p.Decisions = func(t *checks.Transcript) []checks.Decision { return decisions(dialect, t) }
	p.Write = dialect.WriteObservation
	p.Pictures = pictures
	robot.Extend(p, robot.Wire{Decoded: dialect == spec.LoongForge}, func(t *checks.Transcript, v *robot.Verdict) *checks.Report {
		return judge(dialect, list, t, v)
	})
	probe.Extend(p, probe.Rules{})
	replay.Extend(p, replayWire(dialect))
	return p
}

// choices are the options of this protocol, once they are known to be valid.
type choices struct {
	benchmark   *spec.Benchmark
	observation *spec.Observation
}

func choose(o checks.Options) (choices, error) {
	benchmark, errBenchmark := spec.FindBenchmark(o.Benchmark)
	observation, errObservation := spec.FindObservation(o.Observation)
	return choices{benchmark, observation}, cmp.Or(errBenchmark, errObservation, validRequest(o))
}

func validRequest(o checks.Options) error {
	if o.Request == nil {
		return nil
	}
	if o.Observation != "" {
		return errors.New("give either --observation or --request-file, not both")
	}
	v, err := wire.Parse(wire.Msgpack, o.Request)
	switch {
	case err != nil:
		return errors.New("--request-file must hold the msgpack bytes of one request frame: " + err.Error())
	case v.Kind() != wire.Map:
		return errors.New("--request-file must hold an observation, which is a map, not " + v.String())
	case spec.Has(v, "server_timing", "protocol_version"):
		return errors.New("--request-file holds a reply or a LoongForge message, not an openpi observation")
	}
	var keys contract.Findings
	spec.ReviewKeys(&keys, v)
	spec.ReviewExts(&keys, v)
	arrays := spec.OpenPI.ReviewArrays(v, v)
	for _, f := range slices.Concat(keys.List, arrays.Keys.List, arrays.Layout.List) {
		if f.Level == contract.Fail {
			return errors.New("--request-file would crash any server: " + f.Message)
		}
	}
	return nil
}

func judge(dialect spec.Dialect, list []check, t *checks.Transcript, verdict *robot.Verdict) *checks.Report {
	e := gather(dialect, t)
	e.verdict = verdict
	var report *checks.Report
	switch {
	case e.misuse != nil:
		report = checks.SkipAll(list, checks.SkipBlocked, e.misuse.Error())
	case e.foreign != nil:
		report = checks.SkipAll(list, checks.SkipNotApplicable, e.foreign.String())
	default:
		report = checks.Judge(robot.Checks(list, verdict), t, e)
		report.Error = cmp.Or(report.Error, e.ownError())
		report.Notes = append(report.Notes, e.connectionNotes()...)
		report.Notes = append(report.Notes, e.searchNotes()...)
	}
	report.Dialect = string(e.met())
	return report
}

// met is the dialect that the server showed, which need not be the one that it was judged by.
func (e *evidence) met() spec.Dialect {
	if e.foreign != nil {
		return e.foreign.dialect
	}
	for _, s := range e.servers {
		if dialect, sure := spec.Identify(s.Value); sure && dialect != "" {
			return dialect
		}
	}
	if slices.ContainsFunc(e.frames, func(f *frame) bool { return f.value.Exists() }) {
		return e.dialect
	}
	return ""
}

// Gap says why checks lack their evidence.
func (e *evidence) Gap(report *checks.Report) checks.Gap {
	lost := slices.ContainsFunc(e.Sockets, func(s *checks.Socket) bool { return s.Failure.Ours() })
	switch {
	case e.unconsented():
		return checks.Gap{Unshown: "needs inference, which on lingbot_va needs --evict"}
	case !e.live() && !e.unusable:
		return checks.Gap{}
	case lost || report.Error != "" || e.ownError() != "":
		return checks.Gap{Blocked: "hostcheck could not go on with the run"}
	case e.live():
		return checks.Gap{Fault: cmp.Or(report.FirstFailure(), "the run did not get this far")}
	}
	return checks.Gap{Fault: report.FirstFailure(), Unshown: "the saved frames do not show it"}
}

// ownError is why the evidence shows no fault of the server's and yet no verdict, or "".
func (e *evidence) ownError() string {
	return cmp.Or(e.lockedOut(), e.wrongObservation(), e.unjudgedLog())
}

const (
	wantLive     = checks.LiveServer
	wantMetadata = "the server's metadata frame"
	wantActions  = "a reply that holds actions"
)
