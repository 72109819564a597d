package robot_test

import (
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/robot"
)

// FuzzPaste takes descriptions out of the text around them. What --robot makes of them must be a profile that it takes.
func FuzzPaste(f *testing.F) {
	const task, stats = `{"task_index": 0, "task": "wipe"}`, `{"action": {"mean": [1, 2], "std": [1, 1]}}`
	f.Add([]byte("$ cat meta/tasks.jsonl\n" + task + "\n" + task + "\n$ cat meta/stats.json\n" + stats + "\n$ "))
	f.Add([]byte("Here it is: ```json\n{\"hostcheckRobot\": 1, \"cameras\": [{\"key\": \"top\"}]}\n```\n`" + stats + "`"))
	f.Add([]byte("\xff\xfe{\x00}\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, options := checks.File{Name: "paste", Data: data}, checks.DefaultOptions()
		robot.Option.Files.Recognise(file)
		profile, err := robot.Option.Files.Read(options, []checks.File{file})
		if err != nil {
			return
		}
		options.Set(robot.Option, profile)
		if _, err := robot.Of(options); err != nil {
			t.Errorf("%v, in %s", err, profile)
		}
	})
}
