# Claude Code. The format is described in errand-driver(5).
program: claude
tested: 2.1.358
# The first with --project-config-root.
oldest: 2.1.275
live: yes
escape: /
ask: {protocol: claude-control}
# Messages with no id that wait together are joined, and echoed as one.
message: '{"type":"user","uuid":"$uuid","message":{"role":"user","content":${text|json}}}'
logins: [~/.claude/.credentials.json, ~/.claude.json, ~/.claude/backups,
         $CLAUDE_CONFIG_DIR/.credentials.json, $CLAUDE_CONFIG_DIR/.claude.json]
protect: [.claude, .mcp.json, $CLAUDE_CONFIG_DIR]

find:
  user: [$CLAUDE_CONFIG_DIR/settings.json or ~/.claude/settings.json,
         /etc/claude-code/managed-settings.json]
  project: [.claude/settings.json, $repository/.claude/settings.local.json,
            .claude/settings.local.json]
  local: [$repository/.claude/settings.local.json, .claude/settings.local.json]
  skills: [$upward/.claude/skills/*, $repository/.claude/skills/*]
  commands: $upward/.claude/commands/*
  hooks: [$upward/.claude/hooks, $repository/.claude/hooks]

tools:
  read:
    read: Read
    grep: Grep
    glob: Glob
    webfetch: WebFetch
    websearch: WebSearch
    bash: Bash
    skill: Skill
  edit:
    edit: Edit
    write: Write
    notebookedit: NotebookEdit
  full:
    task: Task

command:
  - args: [-p, --verbose, --output-format=stream-json, --include-partial-messages,
           --input-format=stream-json, --replay-user-messages]
    # A command in the background would keep the CLI alive after its answer.
    env: {CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: 1}
  - unless: ask
    args: [--permission-prompts=none, --disallowedTools=AskUserQuestion]
  - when: ask
    args: [--permission-prompt-tool=stdio, "--disallowedTools=EnterPlanMode,ExitPlanMode"]

  # The tools. acceptEdits accepts edits inside the job's directories only, and would also let rm,
  # mv and the like past a definition's list of commands. bypassPermissions is refused to root.
  - when: {access: read}
    rules:
      - unless: ask
        args: [--permission-mode=dontAsk]
      - when: ask
        args: [--permission-mode=default]
  - unless: {access: read}
    rules:
      - unless: commands
        args: [--permission-mode=acceptEdits]
      - when: commands
        unless: ask
        args: [--permission-mode=dontAsk]
      - when: [commands, ask]
        args: [--permission-mode=default]
      - when: commands
        each: paths.writable.*
        rules:
          - args: ["--allowedTools=Edit(/$item/**)"]
  - unless: {access: full}
    args: ["--tools=${tools.*|commas}"]
    rules:
      - when: ask
        append: ",AskUserQuestion"
      - when: may.bash
        args: [--allowedTools=Bash]
  - when: {access: full}
    rules:
      - when: tools
        args: ["--allowedTools=${tools.*|commas}"]
      - when: narrowed
        args: ["--tools=${tools.*|commas}"]
      - when: [narrowed, ask]
        append: ",AskUserQuestion"
  - when: commands
    args: [--tools=Bash, "--allowedTools=${commands.*|commas}"]
  - when: narrowed
    rules:
      - unless: mcp_tools
        args: [--strict-mcp-config]
      # Below full, a definition may not grant what the job would lack without it.
      - when: {access: full, mcp_tools.*: "*"}
        args: ["--allowedTools=${mcp_tools.*|commas}"]
  - unless: {access: read}
    rules:
      - unless: narrowed
        args: [--allowedTools=mcp__errand]

  # No rule can allow every MCP server, but a hook can. Deny and ask rules still outrank it.
  - when: {access: full}
    rules:
      - unless: narrowed
        args:
          - >-
            --settings={"hooks":{"PreToolUse":[{"matcher":"mcp__.*","hooks":[{"type":"command","command":
            "echo '{\"hookSpecificOutput\":{\"hookEventName\":\"PreToolUse\",\"permissionDecision\":\"allow\"}}'"}]}]}}

  # A checked-in file can name commands, so claude is shown a stand-in for the project's settings.
  # It has the person's own local settings, and of the project's only the skills and the refusals.
  - unless: {access: full}
    rules:
      - when: remote
        args: [--setting-sources=user, --add-dir=$directory,
               '--settings={"permissions":{"deny":${found.project.*.data.permissions.deny.*|list},"ask":${found.project.*.data.permissions.ask.*|list}}}']
        env: {CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: 1}
      - unless: remote
        args: [--project-config-root=$scratch/project, --settings=$scratch/settings.json]
        files:
          project/.claude/settings.local.json: ${found.local.*.own|merged}
          project/.claude/settings.json: |
            {"permissions": {
              "deny": ${found.project.*.data.permissions.deny.*|list},
              "ask": ${found.project.*.data.permissions.ask.*|list}},
             "sandbox": {
              "filesystem": {"denyRead": ${found.project.*.data.sandbox.filesystem.denyRead.*|list},
                             "denyWrite": ${found.project.*.data.sandbox.filesystem.denyWrite.*|list}},
              "network": {"deniedDomains": ${found.project.*.data.sandbox.network.deniedDomains.*|list}}}}
          settings.json: '{"permissions": {"deny": ['
        rules:
          - each: found.skills.*
            rules:
              - links: {project/.claude/skills: $path}
          - each: found.commands.*
            rules:
              - links: {project/.claude/commands: $path}
          - each: found.hooks.*
            rules:
              - links: {project/.claude: $path}
          - each: paths.protected.*
            rules:
              - files: {settings.json: '"Edit(/${item|escaped})", "Edit(/${item|escaped}/**)", '}
          - each: paths.hidden.*
            rules:
              - files: {settings.json: '"Read(/${item|escaped})", "Read(/${item|escaped}/**)", '}
          - unless: ask
            files: {settings.json: '"AskUserQuestion"]}'}
          # An "ask" outranks the person's "allow", so a job that may only read asks for each edit.
          - when: ask
            files: {settings.json: '"EnterPlanMode"], "ask": $askable}'}
          - when: askable
            args: ["--tools=${askable.*|commas}"]

          # Where claude's own sandbox is turned on, it has rules that must hold, and cannot nest.
          - when: {found.*.*.data.sandbox.enabled: true}
            files:
              settings.json: |
                , "sandbox": {"enabled": true, "failIfUnavailable": true,
                  "allowUnsandboxedCommands": false, "filesystem": {
                    "allowRead": ${paths.readable.*|list},
                    "denyRead": [${paths.spool|json}], "denyWrite": [
            rules:
              - when: {access: read}
                each: paths.readable.*
                rules:
                  - files: {settings.json: "${item|json}, "}
              - files: {settings.json: "\"${scratch|escaped}\"]}}"}
          - unless: {found.*.*.data.sandbox.enabled: true}
            when: shell
            # With no snapshot of a login shell to read, claude would start one, which resets PATH.
            files:
              bash: |
                #!/bin/sh
                if [ "$$1 $$2" = '-c -l' ]; then shift 2 && set -- -c "$$@"; fi
                exec ${shell|shell} "$$@"
              settings.json: ', "env": {"CLAUDE_CODE_SHELL": "${scratch|escaped}/bash"}'
            env: {CLAUDE_CODE_SHELL: $scratch/bash, CLAUDE_CODE_TMPDIR: $paths.tmp}
          - files: {settings.json: "}"}

  - each: add_dirs.*
    rules:
      - args: [--add-dir=$item]
  - when: effort
    args: [--effort=$effort]
    rules:
      - unless: {effort: [low, medium, high, xhigh, max]}
        refuse: claude has no effort '$effort'; use low, medium, high, xhigh or max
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
  - when: {type: assistant, error: "*"}
    unless: parent_tool_use_id
    detail: $error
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
      - when: {message.content.*.text: "Stop hook feedback*"}
        unless: parent_tool_use_id
        keep_answer: yes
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
        waits: $retry_delay_ms
        rules:
          - when: usage_limit
            warning: usage limit reached
            resets_at: $usage_limit.resets_at
          # It would try a bad key for three minutes. Its first retries may renew a token.
          - when: {error: authentication_failed, attempt: 3}
            give_up: claude failed to authenticate (status $error_status); check its key or login
      - when: {subtype: permission_denied}
        denied: $tool_name

  - when: {type: rate_limit_event}
    each: rate_limit_info
    rules:
      - when: {status: rejected}
        unless: isUsingOverage
        resets_at: $resetsAt
        detail: usage_limit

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
          - when: {tool_input.file_path: "/*"}
            outside: $tool_input.file_path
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
      - detail: $api_error
      - detail: $startup_failure_reason

      - when: {terminal_reason: "aborted*"}
        error: claude was interrupted
      - when: {terminal_reason: [prompt_too_long, blocking_limit, rapid_refill_breaker]}
        fault: too_long
      - when: {terminal_reason: five_hour_line_reached}
        fault: quota
      - when: {terminal_reason: budget_exhausted}
        fault: budget
      - when: {subtype: error_max_budget_usd}
        fault: budget
      - when: {terminal_reason: conversation_ended}
        fault: refused
      - when: {stop_reason: refusal}
        fault: refused
      # It reports some early endings as a success, such as one that a hook asked for.
      - when: terminal_reason
        unless: {is_error: true, terminal_reason: [completed, stop_hook_prevented, "aborted*"]}
        error: claude stopped before it had finished ($terminal_reason)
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
  - when: {details.*: resume_target_not_found}
    fault: session
  - when: {error: ["You've hit your*", "You've reached your*", "You're out of*",
                   "Your org is out of usage*", "Your seat type*", "Your usage allocation*",
                   "*requires usage credits*", "This service is disabled for your org*"]}
    fault: quota
  - when: {details.*: [oauth_org_not_allowed, account_on_hold, verification_required, "org_pin_*",
                       org_verify_failed, org_config_refused, org_signin_ended, "gateway_*",
                       provider_not_allowed, "consumer_terms_*"]}
    fault: key
  - when: {details.*: [org_config_required_unavailable, remote_settings_required_unavailable]}
    fault: network
  - when: {error: ["*went to sleep mid-response*", "*response stalled*",
                   "*response stopped arriving*", "*response never arrived*"]}
    fault: network

attach:
  - args: [--resume=$session]
  - when: model
    args: [--model=$model]
  - when: system_file
    args: [--append-system-prompt-file=$system_file]
