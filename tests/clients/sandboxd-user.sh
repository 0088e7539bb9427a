#!/usr/bin/env bash
# What a user of mcp-sandboxd does with curl and jq. It knows that server's API and nothing of ours.
#   sandboxd-user.sh URL IDENTIFIER
# shellcheck disable=SC2016 # jq and the sandbox expand these.
set -euo pipefail
url=$1 identifier=$2

expect() {
  [[ $2 == "$3" ]] || { printf 'FAILED %s\n  wanted: %s\n  got:    %s\n' "$1" "$3" "$2" >&2 && exit 1; }
  echo "ok $1"
}
# expect_json WHAT JSON FILTER WANTED
expect_json() { expect "$1" "$(jq -c "$3" <<<"$2" || echo "$2")" "$4"; }

get() { curl -sS --max-time 60 "$url$1" "${@:2}"; }
status_of() { get "$@" -o /dev/null -w '%{http_code}'; }
post() { get /mcp -H 'Content-Type: application/json' -d "$@"; }
message() { jq -nc --arg method "$1" --argjson params "$2" '{jsonrpc: "2.0", id: 1, $method, $params}'; }
call() { post "$(message tools/call "$(jq -nc --arg name "$1" --arg identifier "$identifier" \
  "{\$name, arguments: ({\$identifier} + ${2:-null})}")")"; }
# run COMMANDS [OPTIONS]: prints the finished run.
run() {
  call run_sandbox "{commands: $1, options: ({await_completion: true} + ${2:-null})}" |
    jq '.result.structuredContent.final // .'
}

expect_json 'GET describes the endpoint' "$(get /mcp)" '[.mcp_path, has("message", "examples")]' '["/mcp",true,true]'
expect_json 'initialize' "$(post "$(message initialize '{}')")" '.result | [.protocolVersion, .serverInfo.name]' \
  '["2025-11-25","mcp-sandboxd"]'
expect 'a notification' "$(status_of /mcp -H 'Content-Type: application/json' \
  -d '{"jsonrpc":"2.0","method":"notifications/initialized"}')" 204
expect_json 'tools/list' "$(post "$(message tools/list '{}')")" '[.result.tools[].name] | sort' \
  '["delete_sandbox","restart_sandbox","run_sandbox"]'

first=$(run '[{shell: "id -u; pwd; echo $A$B; echo kept >note", env: ["B=2"]}, {argv: ["cat", "note"]}]' \
  '{default_env: {A: "1", B: "0"}}')
expect_json 'an awaited run' "$first" '[.state, .artifacts, (.commands[] | .status, .exit_code, .stdout)]' \
  '["completed",null,"completed",0,"1000\n/workspace\n12\n","completed",0,"kept\n"]'
container=$(jq -c .sandbox_container_id <<<"$first")
expect 'the name' "$(jq -r .sandbox_name <<<"$first")" \
  "mcp-sbx-${identifier,,}-$(printf %s "$identifier" | sha256sum | cut -c 1-8)"
expect_json 'root, in the same sandbox' "$(run '[{shell: "id -u; cat note"}]' '{as_user: "root"}')" \
  '[.sandbox_container_id, .commands[0].stdout]' "[$container,\"0\\nkept\\n\"]"

answer=$(call run_sandbox '{commands: [{shell: "mkdir /artifacts/out; echo 0123456789 | tee /artifacts/out/n.txt"}]}')
expect_json 'the text block' "$answer" '.result | (.content[0].text | startswith("run_sandbox"),
  (sub("^[^\n]*\n"; "") | fromjson | .tool))' $'true\n"run_sandbox"'
field() { jq -r ".result.structuredContent.$1" <<<"$answer"; }
# The stream stays open, so the client stops at the last event.
events=$(sed -En '/^event:/{s/^event: *//;p;/run_(finished|failed)/q}' < <(get "$(field events_url)" -N 2>/dev/null))
expect 'events' "$(uniq <<<"$events" | xargs)" \
  'run_started command_started command_stdout command_finished artifacts_extracted run_finished'
expect_json 'status' "$(get "$(field status_url)")" '[.state, (.artifacts[] | .path, .size)]' \
  '["completed","out/n.txt",11]'
expect 'an artifact' "$(get "/artifacts/$identifier/$(field run_id)/out/n.txt")" 0123456789
expect 'a range of the latest' "$(get "/artifacts/$identifier/latest/out/n.txt" -r 2-4)" 234
expect 'a listing' "$(get "/artifacts/$identifier/latest/out/" | grep -o 'n\.txt' | head -n 1)" n.txt
expect 'a missing artifact' "$(status_of "/artifacts/$identifier/latest/none")" 404
expect 'a missing run' "$(status_of /mcp/runs/none)" 404

expect_json 'failures' "$(run '[{shell: "exit 3", allow_failure: true}, {shell: "exit 4"}, {shell: "true"}]')" \
  '[.state, has("error"), (.commands[] | .status, .exit_code)]' '["failed",true,"failed",3,"failed",4,"queued",0]'
expect_json 'a timeout' "$(run '[{shell: "sleep 600", timeout_ms: 1}]')" '[.state, .commands[0].status]' \
  '["failed","timed_out"]'
expect_json 'the denylist' "$(run '[{shell: "echo docker", allow_failure: true}]')" \
  '[.state, (.error | contains("docker")), (.commands[0] | .status, .exit_code, .stdout)]' \
  '["failed",true,"failed",1,null]'

expect_json 'bad JSON' "$(post '{')" '.error | [.code, .message]' '[-32700,"parse_error"]'
expect_json 'an unknown tool' "$(call none)" '.error | [.code, .message, .data.name]' '[-32601,"tool_not_found","none"]'
expect_json 'a wrong type' "$(call run_sandbox '{commands: 1}')" '.error | [.code, .message]' \
  '[-32602,"invalid_arguments"]'
expect_json 'a bad identifier' "$(call run_sandbox '{identifier: "a b", commands: [{shell: "true"}]}')" \
  '.error | [.code, .message, (.data | has("error"))]' '[-32000,"run_failed",true]'

expect_json 'restart' "$(call restart_sandbox '{options: {ttl_seconds: 600}}')" \
  ".result.structuredContent.sandbox | [.identifier, .container_id != $container]" "[\"$identifier\",true]"
expect_json 'a fresh sandbox' "$(run '[{shell: "test ! -e note"}]')" .state '"completed"'
for which in present absent; do
  expect_json "delete, $which" "$(call delete_sandbox)" .result.structuredContent.deleted true
done

metrics=$(get /metrics)
for line in 'mcp_active_sandboxes 0' 'mcp_runs_total{status="completed"} 4' 'mcp_runs_total{status="failed"} 3' \
  'mcp_commands_total{status="timed_out"} 1'; do
  expect "metric $line" "$(grep -F "${line% *} " <<<"$metrics" | grep -v '^#')" "$line"
done
expect 'no debug page' "$(status_of /debug)" 404
echo 'all done'
