# oh-my-pi. The format is described in errand-driver(5).
program: omp
tested: 18.2.3
oldest: 17.2.15
escape: /
logins: [~/.omp/agent/agent.db*, ~/.omp/agent/models.yml, ~/.omp/profiles,
         $PI_CODING_AGENT_DIR/agent.db*]
protect: [.omp, bunfig.toml]

tools:
  read: {read: read, list: read, grep: grep, glob: glob, bash: bash}
  edit: {edit: edit, write: write}
  full: {task: task}

command:
  # The person's tools.approval and bash.patterns hold in every mode.
  - args: [-p, --mode, json, --allow-home, --approval-mode=yolo, --config=$scratch/config.yml]
    # It would exit without waiting for a command in the background.
    files: {config.yml: "bash:\n  autoBackground: {enabled: false}\n"}
  - unless: tools
    args: [--no-tools]
  - when: tools
    rules:
      - unless: {access: full}
        args: [--tools, "${tools.*|commas}"]
      - when: {access: full, narrowed: true}
        args: [--tools, "${tools.*|commas}"]
  - when: {access: full, narrowed: true}
    args: [--extension=$scratch/omp.ts, --errand-guard]
  # Language servers and direnv would run the job's code outside its confinement. Of the ways to
  # edit, only "replace" names its one file plainly.
  - unless: {access: full}
    args: [--extension=$scratch/omp.ts, --errand-guard, --no-lsp]
    files:
      config.yml: "  direnv: \"off\"\nedit: {mode: replace}\nmcp: {enableProjectConfig: false}\n"
  - copy: [guard.ts, omp.ts]
    files:
      access.json: |
        {"access": "$access", "narrowed": $narrowed, "tools": $tools, "withheld": $withheld,
         "shell": "${shell|escaped}", "directory": ${directory|json}, "paths": ${paths|merged}}
  - each: add_dirs.*
    rules:
      - args: [--add-dir=$item]
  - when: paths.untrusted
    refuse: omp would run any plugin that the parent job wrote in $directory; start it in the
      parent's own directory, and name this one in the prompt
  - when: effort
    args: [--thinking=$effort]
    rules:
      - unless: {effort: [off, minimal, low, medium, high, xhigh, max, auto]}
        refuse: omp has no effort '$effort'; use off, minimal, low, medium, high, xhigh, max or auto
  - when: model
    args: [--model=$model]
  - when: {session: "-*"}
    refuse: omp would take the session '$session' for an option; start a new job
  - when: session
    args: [--resume=$session]
  - when: system
    files: {system.md: $system}
    args: [--append-system-prompt, $scratch/system.md]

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
  # A new session is not saved until it holds a reply.
  - when: {type: [tool_execution_start, turn_end]}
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
        status: $errorStatus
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
      # With the time that it took, no command would give the same output twice.
      - tool_end: {id: $toolCallId, name: $toolName, output: $result.content.*.text,
                   ignore: "Wall time: "}
  - when: {type: auto_retry_start}
    warning: retry $attempt of $maxAttempts ($errorMessage)
    waits: $delayMs
  - when: {type: auto_retry_end, success: false}
    error: $finalError
  # With a command still in the background this lacks isTerminal, yet the CLI exits.
  - when: {type: agent_end}
    final: yes

faults:
  - when: {error: "*socket*closed*"}
    fault: network
  - when: {error: ["Assistant returned*empty stop*", "Assistant returned no final output*"],
           unanswered: true}
    fault: empty
  - when: {error: "*[Tt]hinking loop*"}
    fault: loop

attach:
  - args: [--allow-home, --resume=$session]
  - when: model
    args: [--model=$model]
  - when: system_file
    args: [--append-system-prompt, $system_file]
