#!/bin/sh
# Plays hostcheck's live run against a model host, and saves the replies in one file to drop on the page.
#
#   export SIMFORGE_MODEL_HOST_TOKEN=...
#   sh capture.sh [URL [FILE]]
set -u
export LC_ALL=C
kit=$(dirname "$0")
. "$kit/settings.sh"
url=${1:-$url} saved=${2:-hostcheck-run.har}
url=${url%/}; url=${url%/healthz}
token=${SIMFORGE_MODEL_HOST_TOKEN:-}; token=${token#Bearer }
export SIMFORGE_MODEL_HOST_TOKEN="$token"
die() { printf 'capture.sh: %s\n' "$1" >&2; exit 2; }
for tool in curl od awk; do command -v $tool >/dev/null || die "$tool is not installed"; done
case $url in
  *[![:graph:]]* | *[\"\\@?#]* | -*) die "give the host's base URL, such as http://127.0.0.1:8765" ;;
  http://* | https://*) ;;
  *://*) die "the URL must start with http:// or https://" ;;
  *) url=http://$url ;;
esac
case $token in *[![:print:]]*) die "the token has a line break or another character that a header cannot carry" ;; esac
: >>"$saved" || exit 2
work=$(mktemp -d) || exit 2
export HOSTCHECK_SHOWN="$work/shown" # the secrets that the host's headers have shown
: >"$HOSTCHECK_SHOWN"
error='' unanswered='' comma=''
trap 'rm -rf "$work"' EXIT
trap 'error="the run was cancelled"' INT TERM HUP

# Reads the last reply in one of reply.awk's ways. Nothing of the host's is ever a shell word but what that prints.
reply() (
  trap '' INT TERM HUP
  od -An -v -tu1 "$work/${2:-body}" | awk -v want="$1" -f "$kit/secrets.awk" -f "$kit/reply.awk"
)

# call ROLE LABEL METHOD PATH [FILE TYPE] sends one request, once, and records it. It succeeds on a 2xx status.
call() {
  role=$1 label=$2 method=$3 path=$4
  shift 4
  [ $# = 0 ] || set -- --data-binary "@$kit/requests/$1" -H "Content-Type: application/$2"
  case $label in
    no-bearer*) bearer=none header='' ;;
    wrong-bearer*) bearer=wrong header='Bearer hostcheck-deliberately-wrong-token-0' ;;
    *) bearer=${token:+ours} header="Bearer ${token:-hostcheck-placeholder-token-00000000}" ;;
  esac
  # What opens or closes a session outlasts a short deadline, and Ctrl-C, by up to 3 s.
  grace=0 limit=$deadline_s
  case $role in *open | open-* | *close) grace=3; [ "$deadline_ms" -ge 3000 ] || limit=3 ;; esac
  : >"$work/head"; : >"$work/body"; : >"$work/said"; : >"$work/out"
  # printf is built in, so the token is in no process's arguments. ulimit ends an endless body.
  printf 'Authorization:%s\n' "${header:+ $header}" | {
    ulimit -c 0; ulimit -f 131073
    exec curl -q --silent --show-error --noproxy '*' --http1.1 --globoff --path-as-is --compressed \
      --max-time "$limit" --max-filesize 67108864 -X "$method" -H @- -H Expect: "$@" \
      -D "$work/head" -o "$work/body" -w '%{http_code} %{time_total}\n' --url "$url$path"
  } >"$work/out" 2>"$work/said" &
  curl=$!
  [ -n "$error" ] || { wait $curl; code=$?; }
  if [ -n "$error" ]; then
    while [ $grace -gt 0 ] && [ ! -s "$work/out" ]; do sleep 1; grace=$((grace - 1)); done
    if [ -s "$work/out" ] && [ ! -s "$work/said" ]; then code=0; else code=cancelled; kill $curl 2>/dev/null; fi
  fi
  read -r status seconds <"$work/out"
  case $code in
    0) failure='' ;;
    cancelled | 129 | 130 | 143) failure=cancelled ;;
    28) failure=timeout ;;
    63 | 153) failure=too-large ;;
    6 | 7 | 35 | 51 | 60) failure=unreachable ;;
    1 | 8 | 18 | 52 | 55 | 56 | 61) failure=dropped ;;
    *) failure=blocked ;; # curl's own trouble, which says nothing of the host
  esac
  if [ -z "$failure" ] && ! { reply shown head >>"$HOSTCHECK_SHOWN" && headers=$(reply headers head) && body=$(reply base64); }; then
    failure=blocked
    echo "the script could not read the reply" >"$work/said"
  fi
  printf '%s' "$url$path" >"$work/url"
  {
    printf '%s\n{"time":%se3,"request":{"method":"%s","url":%s},' "$comma" "${seconds:-0}" "$method" "$(reply url url)"
    [ -n "$failure" ] || printf '"response":{"status":%s,"headers":[%s],"content":{"encoding":"base64","text":"%s"}},' \
      "$status" "$headers" "$body"
    printf '"_hostcheck":{"role":"%s","label":"%s","bearer":"%s"' "$role" "$label" "${bearer:-placeholder}"
    [ -s "$work/said" ] || printf '%s' "${error:-curl ended with status $code}" >"$work/said"
    [ -z "$failure" ] || printf ',"failure":{"kind":"%s","message":%s}' "$failure" "$(reply text said)"
    printf '}}'
  } >>"$work/entries"
  comma=,
  printf '%-40s %s\n' "$label" "${failure:-HTTP $status}"
  case $role:$failure in auth-probe:* | *:) ;; *) unanswered=1 ;; esac
  [ -z "$failure" ] && [ "${status#2}" != "$status" ]
}

open() { [ -z "$error" ] && call "$1" "$2" POST /v1/sessions "$3" json && id=$(reply session) && [ -n "$id" ]; }
invoke() { [ -z "$error" ] && call "$1" "$2" POST "/v1/sessions/$id/invoke" "$3" msgpack; }
close() { call "$1" "$2" DELETE "/v1/sessions/$id"; }
probe() {
  open probe-open "open for the $2" open.json || return
  invoke "$@"
  close probe-close "close after the $2"
}

run() {
  call health healthz GET /healthz && [ "$status" = 200 ] || return
  declared=$(reply asks)
  [ -n "$error" ] || call auth-probe 'no-bearer probe' GET /healthz
  [ -n "$error" ] || call auth-probe 'wrong-bearer probe' GET /healthz
  if [ "$declared" != "$asks" ]; then
    error="the host's declaration is not the one that this kit was made for: download the kit again"
    return
  fi
  open open open open.json || return
  n=0
  while [ $n -lt "$decisions" ] && invoke decision "decision $((n + 1))" "decision-$((n + 1)).msgpack" && reply ok; do
    n=$((n + 1))
  done
  close close close
  [ -z "$failure" ] || return
  if [ $n -ge "$enough" ] && [ -z "$unanswered" ]; then
    probe refusal-probe 'refusal probe' no-ego-history.msgpack
    probe invoke-unknown-field-probe 'unknown-field decision' unknown-field.msgpack
  fi
  open open-unknown-field-probe 'unknown-field opening' open-unknown-field.json && close probe-close 'close after the unknown-field opening'
}

run
trap '' INT TERM HUP
{
  printf '{"log":{"version":"1.2","creator":{"name":"hostcheck capture.sh","version":"1"},\n'
  printf '"_hostcheck":{"version":1,"contract":"model-host","url":"%s","error":"%s","options":%s},\n"entries":[' "$url" "$error" "$options"
  cat "$work/entries"
  printf '\n]}}\n'
} >"$saved" || exit 2
printf '\nSaved %s. Drop it on the hostcheck page for the verdict.\n' "$saved"
[ -z "$error" ] || die "$error"
