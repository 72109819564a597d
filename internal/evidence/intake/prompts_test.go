package intake_test

import (
	"fmt"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/sweep"
)

var prompts = []string{
	"$ ", "# ", "% ", "> ", "[node7 srv]# ", "[ana@node7 srv]$ ", "(venv) [node7 srv]# ", "node7# ", "node7% ", "node7:/srv # ", "/ # ",
	"bash-5.1# ", "-bash-4.2$ ", "ana@box:~$ ", "MacBook-Pro:srv ana$ ", "ana@box ~/srv (main) [1]> ", "~/srv> ", "Apptainer> ",
	"I have no name!@3f2a:/$ ", "[12:03:44] ana@box:~$ ", "12:03 srv $ ", "➜  srv git:(main*) ✗ ", " ana@box \ue0b0 ~/srv \ue0b0 ", "srv » ",
	`PS C:\srv> `, "\nsrv on main via v3.11\n❯ ", "\n┌──(ana㉿kali)-[~]\n└─$ ", "\n╭─ana@box ~/srv\n╰─$ ",
}

func TestAnyPromptMayComeBeforeOrAfterTheOutput(t *testing.T) {
	faulty := strings.Replace(sound, `"a"`, `""`, 1)
	for _, prompt := range prompts {
		for message, want := range map[string]string{sound: "", faulty: "health.shape=fail"} {
			for _, output := range []string{message, message + "\n", reply(200, "application/json", message)} {
				command := prompt + "curl -s http://h:1/healthz\n"
				for _, text := range []string{command + output, output + prompt, command + output + prompt, prompt + "./ask\n" + output + prompt} {
					report := paste(t, text)
					if got := faults(report); got != want || want != "" && findings(report)[0].Path != "family" {
						t.Errorf("%q: %s", text, got)
					}
				}
			}
		}
	}
}

func TestAnEditedBodyOutlivesItsContentLength(t *testing.T) {
	sweep.SkipIfShort(t)
	for _, prompt := range append([]string{""}, prompts...) {
		for change := -5; change <= 30; change++ {
			output := fmt.Sprintf("HTTP/1.1 200 OK\nContent-Type: application/json\nContent-Length: %d\n\n%s", len(sound)+change, sound)
			for _, text := range []string{output + prompt, output + "\n" + prompt, prompt + "curl -i http://h:1/healthz\n" + output + prompt} {
				if got := faults(paste(t, text)); got != "" {
					t.Errorf("%q, off by %d: %s", prompt, change, got)
				}
			}
		}
	}
}

func TestWhatContentLengthCountsIsTheHosts(t *testing.T) {
	const prompt = "[node7 srv]# "
	command := prompt + "curl -i http://h:1/healthz\n"
	for _, text := range []string{
		command + reply(200, "application/json", sound+"oops") + prompt,
		reply(200, "application/json", sound+" oops") + "\n" + prompt,
		reply(200, "application/json", sound+"\n<b>Warning</b>") + prompt,
		reply(200, "application/json", sound[:50]) + "\n" + prompt,
		strings.TrimSuffix(command+reply(200, "application/json", sound), "0]}}}") + "curl: (18) transfer closed with 5 bytes remaining to read\n",
	} {
		if !strings.Contains(text, "/healthz") {
			text = "curl -i http://h:1/healthz\n" + text
		}
		if got := faults(paste(t, text)); got != "health.reachable=fail" {
			t.Errorf("%q: %s", text, got)
		}
	}
}

func TestACutOffCaptureIsNamedAndBlamesNobody(t *testing.T) {
	answer := string(load(t, "testdata/tools/answer.msgpack").Data)
	whole := reply(200, "application/json", sound)
	for _, text := range []string{
		whole[:len(whole)-30],
		whole[:len(whole)-30] + "\n",
		"[node7 srv]# curl -i h:1/healthz\n" + whole[:len(whole)-30] + "[node7 srv]# ",
		strings.TrimSuffix(reply(200, "application/msgpack", answer), answer[40:]),
	} {
		if report := paste(t, text); !strings.Contains(report.Error, "cut off after") || report.Summary.Fail > 0 {
			t.Errorf("%q: %s", text, faults(report))
		}
	}
}

func TestHeadersThatCurlSavedApartJoinTheirBody(t *testing.T) {
	answer := string(load(t, "testdata/tools/answer.msgpack").Data)
	head := func(mediaType, body string) string { return strings.TrimSuffix(reply(200, mediaType, body), body) }
	const json = "application/json"
	for _, c := range []struct {
		files []string
		check string
		want  checks.Status
	}{
		{[]string{head(json, sound), sound}, "health.reachable", checks.Pass},
		{[]string{sound, head(json, sound+"edited")}, "health.reachable", checks.Pass},
		{[]string{head("text/html", answer), head(json, sound), sound, answer}, "invoke.content_type", checks.Fail},
		{[]string{"$ curl -D ./h.txt h:1/healthz\n" + sound + "\n$ cat h.txt\n" + head(json, sound) + "$ "}, "health.reachable", checks.Pass},
		{[]string{"$ curl -sD - -o b.json h:1/healthz\n" + head(json, sound) + "$ cat b.json\n" + sound + "$ "}, "health.reachable", checks.Pass},
		{[]string{"\x1b[?2004h$ curl -sD - h:1/healthz\r\n\x1b[?2004l\r" + reply(200, json, sound)}, "health.reachable", checks.Pass},
		{[]string{"$ curl -sD - h:1/healthz\n" + reply(200, json, sound)}, "health.reachable", checks.Pass},
		{[]string{"$ curl -D /dev/stderr -d @r h:1/v1/sessions/s/invoke | xxd -p\n" + head("application/msgpack", answer) + fmt.Sprintf("%x\n", answer)},
			"invoke.content_type", checks.Pass},
	} {
		var inputs []intake.Input
		for i, file := range c.files {
			inputs = append(inputs, intake.Input{Name: fmt.Sprint(i), Data: []byte(file)})
		}
		if report := check(t, inputs...).Report; report.Error != "" || report.Check(c.check).Status != c.want {
			t.Errorf("%q: %s is %s, with %s", c.files, c.check, report.Check(c.check).Status, faults(report))
		}
	}
	report := check(t, intake.Input{Name: "h", Data: []byte(head(json, sound))}, intake.Input{Name: "b", Data: []byte(answer)}).Report
	if !strings.Contains(report.Error, "h is the status and headers") || report.Check("invoke.content_type").Status != checks.Skipped {
		t.Errorf("the headers of another reply were joined: %s", faults(report))
	}
}
