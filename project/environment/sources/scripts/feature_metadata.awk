# Reads a devcontainer-feature.json, since an image may have nothing better than awk. It writes into `folder`:
# `defaults` and `variables` as shell text, and `needs` and `follows` with a feature on each line.
function quoted(value) {
  gsub(/'/, "'\"'\"'", value)
  return "'" value "'"
}

function assignment(name, value) {
  gsub(/[^A-Za-z0-9_]/, "_", name)
  sub(/^[0-9_]+/, "_", name)
  return toupper(name) "=" quoted(value)
}

function unescaped(rest,    value, at, sign) {
  while ((at = index(rest, "\\")) > 0) {
    sign = substr(rest, at + 1, 1)
    value = value substr(rest, 1, at - 1) (sign == "n" ? "\n" : sign == "t" ? "\t" : sign)
    rest = substr(rest, at + 2)
  }
  return value rest
}

# `written` has JSON's escapes, which mean much the same between a shell's double quotes.
function take(written,    value) {
  value = unescaped(written)
  if (depth == 3 && key[1] == "options" && key[3] == "default") print assignment(key[2], value) > (folder "/defaults")
  if (depth == 2 && key[1] == "containerEnv") print "export " key[2] "=\"" written "\"" > (folder "/variables")
  if (depth == 2 && key[1] == "installsAfter") print value > (folder "/follows")
  if (depth == 2 && key[1] == "dependsOn") print key[2], assignment("version", value) > (folder "/needs")
  if (depth == 3 && key[1] == "dependsOn") options = options " " assignment(key[3], value)
}

{ text = text $0 "\n" }

END {
  while (match(text, /"([^"\\]|\\.)*"|\/\/[^\n]*|\/\*([^*]|\*+[^*\/])*\*+\/|[{}:]|\[|\]|[-+.A-Za-z0-9]+/)) {
    token = substr(text, RSTART, RLENGTH)
    text = substr(text, RSTART + RLENGTH)
    if (token ~ /^\//) continue
    if (token == "{" || token == "[") {
      in_list[++depth] = token == "["
    } else if (token == "}" || token == "]") {
      if (--depth == 2 && key[1] == "dependsOn") print key[2] options > (folder "/needs")
      options = ""
    } else if (token != ":") {
      if (token ~ /^"/) token = substr(token, 2, length(token) - 2)
      if (follows_colon || in_list[depth]) take(token)
      else key[depth] = token
    }
    follows_colon = token == ":" && RLENGTH == 1
  }
}
