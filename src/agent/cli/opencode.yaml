# opencode. The format is described in errand-driver(5).
program: opencode
tested: 1.19.5
oldest: 1.17.0
silent: yes
ask: {protocol: acp, modes: {read: errand, edit: errand, full: errand}}
logins: [~/.local/share/opencode/*auth.json, $XDG_DATA_HOME/opencode/*auth.json]
protect: [.opencode, opencode.json, opencode.jsonc, ~/.config/opencode]

# These are the names of its permissions. One covers every way to change a file.
tools:
  read:
    read: read
    grep: grep
    glob: glob
    list: list
    webfetch: webfetch
    websearch: websearch
    todowrite: todowrite
    skill: skill
    bash: bash
  edit: {edit: edit, write: edit}
  full: {task: task}

# opencode.ts gives the agent "errand" its permissions. Without that plugin it has none.
command:
  - unless: ask
    args: [run, --format=json, --thinking, --agent=errand, --title=$title, --dir=$directory]
    files: {plugin.ts: 'export { default } from "./opencode.ts";'}
  - when: ask
    args: [acp]
    copy: [opencode-acp.ts]
    files: {plugin.ts: 'export { default } from "./opencode-acp.ts";'}
  - copy: [guard.ts, opencode.ts]
    files:
      access.json: |
        {"access": "$access", "narrowed": $narrowed, "tools": $tools, "withheld": $withheld,
         "shell": "${shell|escaped}", "directory": ${directory|json}, "paths": ${paths|merged}}
  - when: system
    files: {system.md: $system}

  # Either variable may hold rules of the person's, so errand takes one that is free.
  - unless: env.OPENCODE_CONFIG_CONTENT
    env:
      OPENCODE_CONFIG_CONTENT: |
        {"plugin": ["${scratch|escaped}/plugin.ts"], "instructions": ["${scratch|escaped}/system.md"],
         "agent": {"errand": {"mode": "primary", "permission": {"*": "deny"}}}}
  - when: env.OPENCODE_CONFIG_CONTENT
    env: {OPENCODE_CONFIG: $scratch/opencode.json}
    files:
      opencode.json: |
        {"plugin": ["${scratch|escaped}/plugin.ts"], "instructions": ["${scratch|escaped}/system.md"],
         "agent": {"errand": {"mode": "primary", "permission": {"*": "deny"}}}}
    rules:
      - when: env.OPENCODE_CONFIG
        refuse: errand needs OPENCODE_CONFIG or OPENCODE_CONFIG_CONTENT for itself; unset one
  - when: paths.untrusted
    refuse: opencode would run any plugin that the parent job wrote in $directory; start it in the
      parent's own directory, and name this one in the prompt
  - unless: ask
    rules:
      - when: effort
        args: [--variant=$effort]
      - when: model
        args: [--model=$model]
      - when: session
        args: [--session=$session]

events:
  - session: $sessionID
  # opencode.ts prints these two.
  - when: {type: errand_progress}
    working: yes
  - when: {type: errand_retry}
    warning: $message
    waits: $delay
  - when: {type: step_start}
    taken: yes
    request: $part.id
  - when: {type: reasoning}
    thinking: $part.text
  - when: {type: text}
    unless: part.synthetic
    text: $part.text
  - when: {type: tool_use}
    each: part
    rules:
      - when: {tool: invalid, state.input.error: "*unavailable tool*"}
        denied: $state.input.tool
      - when: {state.error: ["*rejected permission*", "*rule which prevents*", "errand: *"]}
        denied: $tool
      - when: {state.error: "errand: * is outside this job's*"}
        outside: $state.error
      - tool_end: {id: $callID, name: $tool, input: $state.input, output: $state.output$state.error}
  # No event ends a run: its last step does.
  - when: {type: step_finish}
    each: part
    rules:
      - input_tokens: $tokens.input + $tokens.cache.read + $tokens.cache.write
        output_tokens: $tokens.output + $tokens.reasoning
        cost: $cost
        reply_end: yes
      - when: {reason: length}
        cut: yes
      - when: {reason: [content-filter, error]}
        error: the model stopped ($reason)
      - when: {reason: error}
        fault: overload
      - when: {reason: [stop, length, content-filter, error]}
        final: yes
  - when: {type: error}
    each: error
    rules:
      - unless: data.message
        warning: $name
      - error: $data.message
        status: $data.statusCode
        detail: $data.responseBody
      - when: data.responseHeaders.retry-after
        detail: "Retry-After: ${data.responseHeaders.retry-after}"
      - when: {name: ContentFilterError}
        fault: refused
      - when: {name: ContextOverflowError}
        fault: too_long
      - when: {name: ProviderAuthError}
        fault: key
      - when: {name: MessageOutputLengthError}
        cut: yes
      - final: yes

  # With --ask it speaks ACP, whose reply has the tokens of only the last request.
  - when: {method: _errand/step}
    turn_tokens: $params.tokens
    turn_cost: $params.cost
    rules:
      - when: {params.reason: length}
        cut: yes
  - when: errand
    rules:
      - when: {errand: usage}
        skip: yes
      - when: {errand: tool_end, status: failed}
        rules:
          - when: {output: ["Model tried to call unavailable tool*", "*rule which prevents*",
                            "errand: *"]}
            denied: $name
          - when: {output: "errand: * is outside this job's*"}
            outside: $output
      - when: {errand: tool_end, input.error: "*unavailable tool*"}
        denied: $input.tool
      - when: {errand: end, error.data.errorName: ContextOverflowError}
        fault: too_long

faults:
  # This is all that it says of a model that it does not know.
  - when: {error: "Unexpected server error*"}
    unless: started
    fault: model
    hint: most often the model is unknown, so check it with 'opencode models'
  - when: {error: "*auto-rejecting*"}
    fault: other
    hint: opencode stops at a permission that it would ask for

attach:
  - args: [--session=$session]
  - when: model
    args: [--model=$model]
