# pi. The format is described in errand-driver(5).
program: pi
tested: 1.10.0
# The first in which --tools takes +NAME.
oldest: 1.1.0
live: yes
# Given TERM during a tool, it saves a waiting message without saying that it took it.
abrupt: yes
escape: /
greeting: '{"type":"get_state"}'
# Unlike the steer command, this also starts a run when there is none.
message: '{"type":"prompt","streamingBehavior":"steer","message":${text|json}}'
logins: [~/.pi/agent/*auth.json, ~/.pi/agent/models.json, $PI_CODING_AGENT_DIR/*auth.json,
         $PI_CODING_AGENT_DIR/models.json]
protect: [.pi]

find:
  settings: $PI_CODING_AGENT_DIR/settings.json or ~/.pi/agent/settings.json
  skills: [.pi/skills, $upward/.agents/skills]

tools:
  read: {read: read, grep: grep, glob: find, list: ls, bash: bash}
  edit: {edit: edit, write: write}

command:
  - args: [--mode, rpc]
  # A list of tools leaves out those of extensions and MCP servers, which may write.
  - unless: tools
    args: [--no-tools]
  - when: tools
    rules:
      - when: {access: read}
        args: [--tools, "${tools.*|commas}", --no-mcp]
      - when: narrowed
        unless: {access: read}
        args: [--tools, "${tools.*|commas}", --no-mcp]
      - when: {access: edit}
        unless: [narrowed, may.bash]
        args: [--tools, "+grep,+find,+ls"]
  - unless: {access: full}
    args: [--exclude-tools, powershell]
    rules:
      - each: withheld.*
        rules:
          - append: ",$item"
      # --tools outranks the person's defaultTools, which may leave out the shell.
      - when: {found.settings.*.data.defaultTools.*: ["[!+-]*", -bash]}
        unless: {found.settings.*.data.defaultTools.*: [bash, +bash]}
        append: ",bash"

  # --no-approve keeps out the project's extensions and servers, but its skills too.
  - unless: {access: full}
    args: [--no-approve, --extension, $scratch/pi.ts]
    copy: [guard.ts, pi.ts]
    files:
      access.json: |
        {"access": "$access", "narrowed": $narrowed, "tools": $tools, "withheld": $withheld,
         "shell": "${shell|escaped}", "directory": ${directory|json}, "paths": ${paths|merged}}
    each: found.skills.*
    rules:
      - args: [--skill, $path]
  - when: effort
    args: [--thinking, $effort]
    rules:
      - unless: {effort: [off, minimal, low, medium, high, xhigh, max]}
        refuse: pi has no effort '$effort'; use off, minimal, low, medium, high, xhigh or max
  - when: model
    args: [--model, $model]
  - when: session
    args: [--session, $session]
  - when: system
    files: {system.md: $system}
    args: [--append-system-prompt, $scratch/system.md]

# It exits with 0 after an API error, and each retry runs from agent_start to agent_end.
events:
  - when: {type: message_update}
    each: assistantMessageEvent
    rules:
      - when: {type: text_delta}
        text_delta: $delta
      - when: {type: thinking_delta}
        thinking_delta: $delta
      - when: {type: toolcall_delta}
        working: yes
  - when: {type: session}
    session: $id
  - when: {type: response, command: get_state}
    session: $data.sessionId
    model: $data.model.id
    context_window: $data.model.contextWindow
  - when: {type: agent_start}
    begin: yes
  - when: {type: message_start, message.role: assistant}
    request: ""
  - when: {type: message_end, message.role: user}
    taken: yes
  - when: {type: message_end, message.role: assistant}
    each: message
    rules:
      - model: $model
        thinking: $content.*.thinking
        text: $content.*.text
        input_tokens: $usage.input + $usage.cacheRead + $usage.cacheWrite
        output_tokens: $usage.output
        cost: $usage.cost.total
      - unless: {stopReason: [error, aborted]}
        reply_end: yes
      - when: {stopReason: [error, aborted]}
        error: $errorMessage
      - when: {stopReason: length}
        cut: yes
  - when: {type: tool_execution_start}
    tool_start: {id: $toolCallId, name: $toolName, input: $args}
  - when: {type: tool_execution_update}
    tool_output: $partialResult.content.*.text
  - when: {type: tool_execution_end}
    rules:
      - when: {isError: true, result.content.*.text: ["Tool * not found", "errand: *"]}
        denied: $toolName
      - when: {isError: true, result.content.*.text: "errand: * is outside this job's*"}
        outside: $result.content.*.text
      - tool_end: {id: $toolCallId, name: $toolName, output: $result.content.*.text}
  - when: {type: auto_retry_start}
    warning: retry $attempt of $maxAttempts ($errorMessage)
    waits: $delayMs
  - when: {type: response, command: [prompt, parse], success: false}
    error: $error
    final: yes
  - when: {type: response, data.disposition: handled}
    error: an extension of pi took the prompt; word it otherwise
    fault: refused
    final: yes
  - when: {type: agent_settled}
    rules:
      - when: aborted
        error: pi was interrupted
      - final: yes

faults:
  - when: {error: "Session found in different project*"}
    fault: session
  - when: {error: ["*cut short after the reply*", "*before it was complete*",
                   "*connection to the provider was reset*", "*pending stream has been canceled*",
                   "*did not get a response*", "*stopped before completing*", "request to * failed*"]}
    fault: network
  - when: {error: ["*failure while generating*", "*repeat the request later*", "*admission ceiling*",
                   "*unfinished tool call*", "*subscription_sharing_*_unavailable*"]}
    fault: overload
  - when: {error: "*not available on the * plan*"}
    fault: model

attach:
  - args: [--session, $session]
  - when: model
    args: [--model, $model]
  - when: system_file
    args: [--append-system-prompt, $system_file]
