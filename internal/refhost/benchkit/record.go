package benchkit

import (
	"archive/zip"
	"bytes"
	"fmt"

	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

// brokenRecords each differ from the sound record in one place. The file "episode" is the first episode's line and result alike.
var brokenRecords = []struct{ check, title, file, path, value string }{
	{"record.files", "A record whose result.json was edited", "episodes/000000/result.json", "duration_s", "1.5"},
	{"record.manifest", "A record with a credential in its method", "manifest.json", "method.configuration.openai_api_key", `"not-a-real-key"`},
	{"record.episode", "A record that overrules the native evaluator", "episode", "metrics.success", "false"},
	{"record.counters", "A record that counts physics ticks as steps", "episode", "environment_steps", "150"},
	{"record.schedule", "A record whose status hides an error", "status.json", "status", `"completed"`},
	{"record.usage", "A record that sums unknown cost as zero", "summary.json", "usage.estimated_cost_usd", "0.0"},
	{"record.summary", "A record whose headline rate leaves the error out", "summary.json", "selected_success_rate", "0.5"},
}

// Of each five episodes two succeed, two fail and one ends in an error.
func errored(i int) bool   { return i%5 == 3 }
func succeeded(i int) bool { return i%5 == 0 || i%5 == 2 }

func counters() wire.Object {
	return wire.Obj("policy_calls", 3, "action_decisions", 3, "environment_steps", stepCap, "rejected_actions", 0)
}

func usage(episodes int) wire.Object {
	return wire.Obj("calls", 3*episodes, "input_tokens", 4200*episodes, "output_tokens", 90*episodes,
		"cached_input_tokens", 0, "estimated_cost_usd", nil, "latency_s", 2.5*float64(episodes))
}

func episodeResult(i int) wire.Object {
	result := append(wire.Obj("schema_version", spec.RecordID, "episode", wire.Obj("id", episodeID(i), "task", "reach", "seed", 7+i),
		"status", "completed", "success", succeeded(i), "termination_reason", "environment:truncated", "duration_s", 3.25,
		"metrics", wire.Obj("success", succeeded(i), "score", 0.76), "error", nil, "usage", usage(1)), counters()...)
	switch {
	case errored(i):
		return result.With("status", "error").With("success", nil).With("termination_reason", "error:policy").
			With("metrics", wire.Obj()).With("error", wire.Obj("type", "TimeoutError", "category", "policy"))
	case succeeded(i):
		return result.With("termination_reason", "environment:terminated").With("metrics", wire.Obj("success", true, "score", 1.0))
	}
	return result
}

// totals are those of n episodes, where n is a multiple of five.
func totals(n int) wire.Object {
	return wire.Obj("attempted", n, "completed", n/5*4, "errors", n/5, "successes", n/5*2, "policy_calls", 3*n, "rejected_actions", 0,
		"success_rate", 0.5, "attempt_success_rate", 0.4, "completion_rate", 0.8, "selected_success_rate", 0.4)
}

// recordFiles makes the record of n episodes, with one edit to the named file.
func recordFiles(n int, target, path, value string) (files []file) {
	add := func(name string, content wire.Object) {
		if name == target {
			content = edit(content, path, value)
		}
		files = append(files, file{name, indented(content)})
	}
	var ids []string
	var index []byte
	for i := range n {
		result := episodeResult(i)
		if i == 0 && target == "episode" {
			result = edit(result, path, value)
		}
		add(fmt.Sprintf("episodes/%06d/result.json", i), result)
		ids, index = append(ids, episodeID(i)), append(append(index, wire.Encode(wire.JSON, result)...), '\n')
	}
	add("manifest.json", wire.Obj("schema_version", spec.RecordID, "run_id", "example-run", "policy", wire.Obj("name", "example-policy"),
		"benchmark", descriptor(), "action_spec", actionSpec(), "observation_spec", observationSpec(),
		"protocol", wire.Obj("episode_ids", ids, "max_steps", stepCap, "max_policy_calls", 3, "replan_interval", 2, "fail_fast", false),
		"method", wire.Obj("schema_version", "starvla-rsi.method/v1", "id", "example-method",
			"models", []any{wire.Obj("id", "planner", "role", "policy")}, "configuration", wire.Obj("temperature", 0.0))))
	add("status.json", wire.Obj("status", "completed_with_errors", "episodes_written", n))
	add("summary.json", append(wire.Obj("run_id", "example-run", "benchmark", "reference-reach", "policy", "example-policy", "usage", usage(n)), totals(n)...))
	return append(files, file{"episodes.jsonl", index})
}

// exported is the part of the exporter's report that report.outcome reads.
func exported(n int) wire.Object {
	var episodes []any
	for i := range n {
		episode := wire.Obj("id", episodeID(i), "status", "completed", "success", succeeded(i), "counters", counters())
		if errored(i) {
			episode = episode.With("status", "error").With("success", nil)
		}
		episodes = append(episodes, episode)
	}
	outcome := append(wire.Obj("planned", n, "unattempted", 0, "action_decisions", 3*n, "environment_steps", stepCap*n), totals(n)...)
	return wire.Obj("schema_version", spec.ReportID, "run_id", "example-run", "outcome", outcome, "episodes", episodes)
}

func zipped(files []file) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, f := range files {
		entry, _ := w.CreateHeader(&zip.FileHeader{Name: "example-run/" + f.path}) // a buffer takes every write
		_, _ = entry.Write(f.data)
	}
	_ = w.Close()
	return archive.Bytes()
}
