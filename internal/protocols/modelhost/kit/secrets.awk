# Keeps secrets out of the bytes b[0..n) that reply.awk has read, by the rules of hostcheck's own saved runs.

function is_harmless(name) {
  return index(" allow cache-control connection content-encoding content-length content-type date location server transfer-encoding ", " " name " ")
}

function is_credential(name) { return name ~ /(authorization|api[-_]?key|^x-.*-key|-token|-secret|-password|-auth)$/ }

# Writes, one to a line, the secrets that a header shows.
function show_secret(name, value) {
  if (name == "set-cookie") { sub(/;.*/, "", value); sub(/^[^=]*=/, "", value); gsub(/"/, "", value) }
  else if (is_credential(name)) sub(/^[^ ]+ +/, "", value)
  else return
  if (length(value) >= 8 && value !~ /^hostcheck-/) print value
}

# Stars the user, the query and the fragment of the URL in b[from..to).
function star_url(from, to,    i, slashes, host, query) {
  for (i = from; i < to; i++) {
    if (query && b[i] > 32) b[i] = 42
    else if (b[i] == 63 || b[i] == 35) query = 1
    else if (b[i] == 47 && ++slashes == 2) host = i + 1
    else if (b[i] == 64 && slashes == 2) while (host < i) b[host++] = 42
  }
}

function mask_all(    secret) {
  mask(ENVIRON["SIMFORGE_MODEL_HOST_TOKEN"])
  while ((getline secret <ENVIRON["HOSTCHECK_SHOWN"]) > 0) mask(secret)
}

# A mask on a word of the contract would change the verdict.
function is_contract_word(secret,    words) {
  words = "alpamayo-4cam alpamayo-6cam qwen-drive-3cam camera_profile capabilities observation framehistoryoffsetss horizon_s"
  words = words " requiresroute egohistorys sessionid revision checkpointdigest trajectories reasoning ok dt_s error code message"
  words = words " application/msgpack application/json content-type healthz v1 sessions invoke"
  if (length(secret) >= 8) return index(words, tolower(secret))
  gsub(/[-\/]/, " ", words)
  return index(" " words " ", " " tolower(secret) " ")
}

function is_word(at) { return in_text[at] && char[b[at]] ~ /^[A-Za-z0-9_]$/ }

# Stars a secret however it is escaped. A short one may occur by chance, so it is starred only as a whole word of text.
function mask(secret,    size, i, end, whole) {
  if (!(size = length(secret)) || is_contract_word(secret)) return
  if (size < 8) find_text()
  for (i = 0; i < n; i++) {
    if (b[i] != code[substr(secret, 1, 1)] && b[i] != 37 && b[i] != 38 && b[i] != 92) continue
    if (!(end = spelt(secret, i, 1)) && !(end = spelt(secret, i, 0))) continue
    whole = (!is_word(i - 1) || i > 1 && b[i - 2] == 92 || i > 2 && b[i - 3] == 37) && !is_word(end)
    if (size < 8 && !(whole && in_text[i])) continue
    for (; i < end; i++) b[i] = 42
    i--
  }
}

# Gives the offset just past the secret if it is spelt from "at" on, or 0. With "escaped", escapes are undone.
function spelt(secret, at, escaped,    j, wanted, byte) {
  for (j = 1; j <= length(secret); j++) {
    if (at >= n) return 0
    wanted = code[substr(secret, j, 1)]; byte = b[at++]
    # An escape may stand for the start of another, as in %252F.
    while (escaped && unescape(byte, at) && (byte != wanted || meant == wanted)) {
      byte = meant; at += escape_size
      if (byte == wanted) break
    }
    if (byte != wanted && !(wanted == 32 && byte == 43)) return 0
  }
  return at
}

# Sets "meant" and "escape_size" if the byte "lead" and those from "at" on are an escape.
function unescape(lead, at,    text, i, names) {
  if (lead != 37 && lead != 38 && lead != 92) return 0
  for (i = at; i < at + 9 && i < n; i++) text = text (b[i] in char ? char[b[i]] : " ")
  text = tolower(text)
  if (lead == 37 && match(text, /^[0-9a-f][0-9a-f]/) || lead == 92 && match(text, /^(u00|x)[0-9a-f][0-9a-f]/)) {
    meant = hex_byte(substr(text, RLENGTH - 1, 2))
  } else if (lead == 92 && match(text, /^[^a-z0-9]/)) meant = b[at]
  else if (lead == 38 && match(text, /^#x0*[0-9a-f][0-9a-f];/)) meant = hex_byte(substr(text, RLENGTH - 2, 2))
  else if (lead == 38 && match(text, /^#[0-9]+;/)) meant = substr(text, 2, RLENGTH - 2) + 0
  else if (lead == 38 && match(text, /^(amp|quot|apos|lt|gt|plus|sol|equals);/)) {
    names = "amp;&quot;\"apos;'lt;<gt;>plus;+sol;/equals;="
    meant = code[substr(names, index(names, substr(text, 1, RLENGTH)) + RLENGTH, 1)]
  } else return 0
  return escape_size = RLENGTH
}

function hex_byte(digits,    all) {
  all = "123456789abcdef"
  return 16 * index(all, substr(digits, 1, 1)) + index(all, substr(digits, 2, 1))
}

# Sets in_text for the bytes of strings in JSON and msgpack, of a URL's path, and of any other text.
function find_text(    i, slashes) {
  if (want == "base64" && b[0] > 127) find_packed_text()
  else if (want == "base64" && (b[0] == 123 || b[0] == 91)) find_json_text()
  else for (i = 0; i < n; i++) in_text[i] = want != "url" || (slashes += b[i] == 47) > 2
}

function find_json_text(    i, start, after) {
  for (i = 0; i < n; i++) {
    if (b[i] != 34) continue
    for (start = ++i; i < n && b[i] != 34; i++) if (b[i] == 92) i++
    for (after = i + 1; after < n && b[after] <= 32; after++) continue
    if (b[after] != 58) while (start < i) in_text[start++] = 1
  }
}

function find_packed_text(    at, type, width, size, widths, sizes) {
  # For each type from 0xc0 on: how many bytes give its length, and how many more it always has.
  widths = "00001241240000000000000001240000"
  split("0 0 0 0 0 0 0 1 1 1 4 8 1 2 4 8 1 2 4 8 2 3 5 9 17 0 0 0 2 4 2 4", sizes, " ")
  for (at = 0; at < n; at += size) {
    type = b[at++]; size = type >= 160 && type < 192 ? type - 160 : 0
    if (type >= 192 && type < 224) {
      for (width = substr(widths, type - 191, 1) + 0; width > 0; width--) size = size * 256 + b[at++]
      size += sizes[type - 191]
    }
    if (type >= 160 && type < 192 || type >= 217 && type <= 219) for (; size > 0 && at < n; size--) in_text[at++] = 1
  }
}
