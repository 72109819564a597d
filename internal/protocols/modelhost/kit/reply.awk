# Reads bytes as od -tu1 prints them, and writes what capture.sh wants of them. A shell cannot hold binary data itself.
BEGIN { n = 0; for (i = 1; i < 128; i++) { char[i] = sprintf("%c", i); code[char[i]] = i } }
{ for (i = 1; i <= NF; i++) b[n++] = $i + 0 }
END {
  if (want == "session") print (n && b[0] > 127 ? packed_session() : json_session())
  else if (want == "asks") asks()
  else if (want == "ok") exit !(b[0] > 127 ? find("162 111 107 195") : (walk() && value["/ok"] == "true"))
  else if (want == "shown") headers()
  else {
    mask_all()
    if (want == "base64") base64()
    else if (want == "headers") headers()
    else quote(0, n)
  }
}

function base64(    digits, i, j, bits) {
  digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
  for (i = 0; i < n; i += 3) {
    bits = b[i] * 65536 + b[i + 1] * 256 + b[i + 2]
    for (j = 0; j < 4; j++) {
      printf "%s", (i + j > n ? "=" : substr(digits, int(bits / 262144) + 1, 1))
      bits = bits % 262144 * 64
    }
  }
}

# Writes bytes as a JSON string, without the white space around them.
function quote(from, to) {
  while (from < to && b[from] <= 32) from++
  while (from < to && b[to - 1] <= 32) to--
  printf "\""
  for (; from < to; from++) printf (b[from] < 32 || b[from] > 126 || b[from] == 34 || b[from] == 92 ? "\\u%04x" : "%c"), b[from]
  printf "\""
}

# Writes the headers as HAR has them, with the values of the harmless ones alone; or else the secrets that they show.
function headers(    i, start, colon, comma, name) {
  for (i = start = 0; i < n; i++) {
    if (b[i] == 58 && !colon) colon = i
    if (b[i] != 10) continue
    name = tolower(as_text(start, colon))
    if (name ~ /^[-a-z0-9_.*]+$/ && want == "shown") show_secret(name, as_text(colon + 1, i))
    else if (name ~ /^[-a-z0-9_.*]+$/) {
      printf "%s{\"name\":", comma; quote(start, colon); printf ",\"value\":"; comma = ","
      if (name == "location") star_url(colon + 1, i)
      if (is_harmless(name)) quote(colon + 1, i); else printf "\"***\""
      printf "}"
    }
    start = i + 1; colon = 0
  }
}

function as_text(from, to,    text) {
  for (; from < to; from++) if (b[from] > 32 || b[from] == 32 && text != "") text = text char[b[from]]
  return text
}

# Gives the offset just past a run of bytes, or 0.
function find(bytes,    run, size, i, j) {
  size = split(bytes, run, " ")
  for (i = 0; i + size <= n; i++) {
    for (j = 0; j < size && b[i + j] == run[j + 1]; j++) continue
    if (j == size) return i + size
  }
  return 0
}

# Escapes a byte for a URL's path, which also makes it harmless to the shell.
function escape(byte) { return char[byte] ~ /^[-A-Za-z0-9_.~]$/ ? char[byte] : sprintf("%%%02X", byte) }

function utf8(point,    tail, lead) {
  if (point < 128) return escape(point)
  for (lead = 64; point >= lead; lead /= 2) { tail = escape(128 + point % 64) tail; point = int(point / 64) }
  return escape(256 - 2 * lead + point) tail
}

function hex(from,    i, number) {
  for (i = 0; i < 4; i++) number = number * 16 + index("0123456789abcdef", tolower(char[b[from + i]])) - 1
  return number
}

# Reads the JSON string that opens at "at", escaped, and leaves "at" on its closing quote.
function string(    text, point, short) {
  for (at++; at < n && b[at] != 34; at++) {
    if (b[at] != 92) text = text escape(b[at])
    else if (b[++at] != 117) text = text escape((short = index("btn.fr", char[b[at]])) ? short + 7 : b[at])
    else {
      point = hex(at + 1); at += 4
      if (point >= 55296 && point < 56320) { point = 65536 + (point - 55296) * 1024 + hex(at + 3) - 56320; at += 6 }
      text = text utf8(point)
    }
  }
  return text
}

# Fills value with a JSON object's scalars by their path, as in "/model/family". The numbers of a list share its path.
function walk(    depth, path, key, text, c) {
  for (at = depth = 0; at < n; at++) {
    c = char[b[at]]
    if (c == "{") { depth++; path[depth] = key }
    else if (c == "}") key = path[depth--]
    else if (c == "\"") { text = string(); if (after_colon) { value[key] = text; quoted[key] = 1 } }
    else if (c == ":") { key = path[depth] "/" text; value[key] = ""; quoted[key] = 0 }
    else if (c ~ /[-+.,A-Za-z0-9]/ && !quoted[key] && length(value[key]) < 65536) value[key] = value[key] c
    if (b[at] > 32) after_colon = (c == ":")
  }
  for (key in value) sub(/,+$/, "", value[key])
  return 1
}

function json_session(    id) {
  walk(); id = value["/sessionId"]
  return value["/ok"] != "false" && (quoted["/sessionId"] || id ~ /^-?[0-9]+$/) ? id : ""
}

# A host that opens a session in msgpack is wrong, and its session is still closed.
function packed_session(    i, size, id) {
  if (!(i = find("169 115 101 115 115 105 111 110 73 100"))) return ""
  size = b[i] == 217 ? b[++i] : b[i] >= 160 && b[i] < 192 ? b[i] - 160 : 0
  while (size-- > 0) id = id escape(b[++i])
  return id
}

function ticks(seconds) { return sprintf("%d", seconds * 10 + (seconds + 0 < 0 ? -0.5 : 0.5)) + 0 }

# Writes all of a declaration that shapes the requests.
function asks(    o, offsets, count, i, history) {
  walk(); o = "/capabilities/observation/"
  printf "%s, frames at ticks", value["/camera_profile"]
  count = split(value[o "frameHistoryOffsetsS"], offsets, ",")
  for (i = 1; i <= count; i++) printf " %d", ticks(offsets[i])
  history = value[o "egoHistoryS"] ~ /[0-9]/ ? ticks(value[o "egoHistoryS"]) : 15
  printf ", %d ticks of history, route %s\n", history, (value[o "requiresRoute"] == "true" ? "true" : "false")
}
