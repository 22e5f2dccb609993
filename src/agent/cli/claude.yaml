# Claude Code. The format is described in errand-driver(5).
program: claude
tested: 2.1.358
live: yes
escape: /
# Messages with no id that wait together are joined, and echoed as one.
message: '{"type":"user","uuid":"$uuid","message":{"role":"user","content":${text|json}}}'
logins: [~/.claude/.credentials.json, ~/.claude.json, ~/.claude/backups,
         $CLAUDE_CONFIG_DIR/.credentials.json, $CLAUDE_CONFIG_DIR/.claude.json]
protect: [.claude, .mcp.json, $CLAUDE_CONFIG_DIR]

tools:
  read:
    read: Read
    grep: Grep
    glob: Glob
    webfetch: WebFetch
    websearch: WebSearch
  edit:
    edit: Edit
    write: Write
    notebookedit: NotebookEdit
  full:
    bash: Bash
    task: Task
    skill: Skill

command:
  - args: [-p, --verbose, --output-format=stream-json, --include-partial-messages,
           --input-format=stream-json, --replay-user-messages,
           --permission-prompts=none, --disallowedTools=AskUserQuestion]
    # A command in the background would keep the CLI alive after its answer.
    env: {CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: 1}
  # A project's settings can name commands. Without them, its CLAUDE.md has to be asked for.
  - unless: {access: full}
    args: [--setting-sources=user, --add-dir=$directory]
    env: {CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: 1}
  - when: {access: read}
    args: [--permission-mode=dontAsk, "--tools=${tools.*|commas}", --strict-mcp-config,
           '--settings={"disableAllHooks":true}']
  # This mode accepts edits inside the directory only. Allowing Edit by name would lift that.
  - when: {access: edit}
    args: [--permission-mode=acceptEdits, "--tools=${tools.*|commas}"]
  # bypassPermissions is refused to root.
  - when: {access: full}
    args: [--permission-mode=acceptEdits]
    rules:
      - when: tools
        args: ["--allowedTools=${tools.*|commas}"]
      - when: narrowed
        args: ["--tools=${tools.*|commas}"]
      # acceptEdits would also let rm, mv and the like through.
      - when: commands
        args: [--tools=Bash, "--allowedTools=${commands.*|commas}", --permission-mode=dontAsk]
      - when: mcp_tools
        args: ["--allowedTools=${mcp_tools.*|commas}"]
  - unless: {access: read}
    rules:
      - when: narrowed
        unless: mcp_tools
        args: [--strict-mcp-config]
      - when: {access: edit, mcp_tools.*: "*"}
        args: [--strict-mcp-config]
      - unless: narrowed
        args: [--allowedTools=mcp__errand]
  - when: model
    args: [--model=$model]
  - when: session
    args: [--resume=$session]
  - when: system
    files: {system.md: $system}
    args: [--append-system-prompt-file=$scratch/system.md]
  - when: schema_anthropic
    args: [--json-schema=$schema_anthropic]
  - when: max_cost
    args: [--max-budget-usd=$max_cost]

events:
  - when: {type: stream_event}
    unless: parent_tool_use_id
    each: event
    rules:
      - when: {type: content_block_delta}
        text_delta: $delta.text
        thinking_delta: $delta.thinking
        rules:
          - when: delta.partial_json
            working: yes
      - when: {type: message_start}
        request: $message.id
        input_tokens: $message.usage.input_tokens + $message.usage.cache_read_input_tokens
          + $message.usage.cache_creation_input_tokens
        output_tokens: $message.usage.output_tokens
      - when: {type: message_delta}
        input_tokens: $usage.input_tokens + $usage.cache_read_input_tokens
          + $usage.cache_creation_input_tokens
        output_tokens: $usage.output_tokens
        reply_end: yes
      - when: {delta.stop_reason: max_tokens}
        cut: yes

  # The CLI writes its own errors as messages from the model <synthetic>.
  - when: {type: assistant}
    unless: {message.model: <synthetic>}
    rules:
      - unless: [parent_tool_use_id, aborted]
        request: $message.id
        model: $message.model
        thinking: $message.content.*.thinking
        text: $message.content.*.text
        input_tokens: $message.usage.input_tokens + $message.usage.cache_read_input_tokens
          + $message.usage.cache_creation_input_tokens
        output_tokens: $message.usage.output_tokens
      - when: [parent_tool_use_id, message.content]
        working: yes
      - each: message.content.*
        rules:
          - when: {type: tool_use}
            tool_start: {id: $id, name: $name, input: $input}

  - when: {type: user}
    rules:
      - when: isReplay
        unless: [isSynthetic, parent_tool_use_id]
        rules:
          - unless: {message.content: ["<local-command-std*", "<task-notification>*"]}
            taken: yes
      - each: message.content.*
        rules:
          - when: {type: tool_result}
            rules:
              - when: {is_error: true, content: "*No such tool available*"}
                denied: $tool_use_id
              - when: content.*
                tool_end: {id: $tool_use_id, output: $content.*.text}
              - unless: content.*
                tool_end: {id: $tool_use_id, output: $content}

  - when: {type: system}
    rules:
      - when: {subtype: init}
        begin: yes
        session: $session_id
        model: $model
      - when: {subtype: thinking_tokens}
        working: yes
      - when: {subtype: api_retry}
        warning: retry $attempt of $max_retries ($error)
      - when: {subtype: permission_denied}
        denied: $tool_name

  - when: {type: result}
    turn_tokens: $model_usage_since_last_result.*.inputTokens
      + $model_usage_since_last_result.*.outputTokens
      + $model_usage_since_last_result.*.cacheReadInputTokens
      + $model_usage_since_last_result.*.cacheCreationInputTokens
    turn_cost: $model_usage_since_last_result.*.costUSD
    session_tokens: $modelUsage.*.inputTokens + $modelUsage.*.outputTokens
      + $modelUsage.*.cacheReadInputTokens + $modelUsage.*.cacheCreationInputTokens
    session_cost: $total_cost_usd
    context_window: $modelUsage.*.contextWindow
    rules:
      - each: permission_denials.*
        rules:
          - denied: $tool_name
      - unless: [is_error, result, local_command]
        reply_end: yes
      - unless: is_error
        answer: $result
        structured: ${structured_output|json}
      - when: is_error
        error: $result$errors.*
        status: $api_error_status
      - when: {subtype: "error*"}
        unless: [result, errors]
        error: $subtype
      - when: {terminal_reason: "aborted*"}
        error: claude was interrupted
      - when: {terminal_reason: prompt_too_long}
        fault: too_long
      - when: {subtype: error_max_budget_usd}
        fault: budget
      - when: {api_error: max_output_tokens}
        cut: yes
      - when: local_command
        error: claude took the prompt for its command /$local_command; start with another word
        fault: refused
      - final: yes

faults:
  - when: {error: "*issue with the selected model*"}
    fault: model
  - when: {error: "*--resume requires a valid session*"}
    fault: session
  - when: {error: "You've hit your*limit*"}
    fault: quota

attach:
  - args: [--resume=$session]
  - when: model
    args: [--model=$model]
  - when: system_file
    args: [--append-system-prompt-file=$system_file]
