# GitHub Copilot CLI. The format is described in errand-driver(5).
program: copilot
tested: 1.0.102
protocol: acp
escape: /
logins: [~/.copilot, $COPILOT_HOME]
protect: [.github/hooks, .github/copilot]
find:
  hooks: $upward/.github/hooks/*.json
  settings: [$upward/.github/copilot/settings*.json, $upward/.claude/settings*.json]

modes:
  read: https://agentclientprotocol.com/protocol/session-modes#agent
  edit: https://agentclientprotocol.com/protocol/session-modes#agent
approve: [read, edit]

# It always runs /bin/bash, so errand cannot give it a confined shell.
tools:
  read: {read: view, grep: grep, glob: glob, webfetch: web_fetch, skill: skill}
  edit: {edit: [edit, apply_patch], write: create}
  full:
    bash: [bash, read_bash, stop_bash, list_bash]
    task: [task, read_agent, write_agent, list_agents]

command:
  - args: [--acp, --no-ask-user, --no-auto-update]
  - when: {access: full}
    args: [--allow-all]
  # Over ACP it reads all of its temporary directory unasked, even with --disallow-temp-dir.
  - unless: {access: full}
    env: {COPILOT_ALLOW_ALL: "false", TMPDIR: $paths.tmp}
    rules:
      - when: found.hooks
        refuse: copilot would run the hooks in this project's .github/hooks unconfined;
          give --access full, or use another agent
      - when: found.settings.*.data.hooks
        refuse: copilot would run the hooks in this project's settings unconfined;
          give --access full, or use another agent
  - when: {access: edit}
    args: [--allow-tool=errand]
  - when: withheld
    args: ["--excluded-tools=${withheld.*|commas}"]
  - when: narrowed
    args: ["--available-tools=errand-none,${tools.*|commas}"]
  - when: effort
    args: [--reasoning-effort=$effort]
  - when: model
    args: [--model=$model]

events:
  - when: {method: session/update}
    each: params.update
    rules:
      # Its own remarks come as if the model had written them.
      - when: {sessionUpdate: agent_message_chunk, content.text: ["Info: *", "Warning: *"]}
        warning: $content.text
        skip: yes
      # It never says that a call is in progress, but it gives the arguments at once.
      - when: {sessionUpdate: tool_call, kind: execute}
        tool_start: {id: $toolCallId, name: bash, input: $rawInput}
  - when: {errand: tool_end, status: failed, output: "Tool * does not exist*"}
    denied: $name
  # Each response has the tokens of the whole process, so only the last one counts.
  - when: {errand: usage}
    skip: yes
    rules:
      - when: is_last
        turn_tokens: $usage.totalTokens
  # An error is its last message, and the turn then ends as usual.
  - when: {errand: end, last: "Error: *"}
    error: $last

faults:
  - when: {error: "*rejected the prompt as too long*"}
    fault: too_long
  - when: {error: "*not found on provider*"}
    fault: model

attach:
  - args: [--resume=$session]
  - when: model
    args: [--model=$model]
