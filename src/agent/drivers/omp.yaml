# oh-my-pi. The format is described in errand-driver(5).
program: omp
tested: 18.2.3
escape: /

tools:
  read: {read: read, list: read, grep: grep, glob: glob}
  edit: {edit: edit, write: write}
  full: {bash: bash, task: task}

command:
  - args: [-p, --mode, json]
  - unless: tools
    args: [--no-tools]
  # Some tool is withheld at every level but full.
  - when: [tools, withheld]
    args: [--tools, "${tools.*|commas}"]
  - when: narrowed
    unless: withheld
    args: [--tools, "${tools.*|commas}"]
  - when: model
    args: [--model=$model]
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
  - when: {type: message_end, message.role: user}
    unless: message.synthetic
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
      - when: {isError: true, result.content.*.text: "Tool * not found"}
        denied: $toolName
      - tool_end: {id: $toolCallId, name: $toolName, output: $result.content.*.text}
  - when: {type: auto_retry_start}
    warning: retry $attempt of $maxAttempts
  - when: {type: auto_retry_end, success: false}
    error: $finalError
  # With a command still in the background this lacks isTerminal, yet the CLI exits.
  - when: {type: agent_end}
    final: yes

faults:
  - when: {error: "*socket*closed*"}
    fault: network
