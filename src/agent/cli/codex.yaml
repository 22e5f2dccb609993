# OpenAI's Codex CLI. The format is described in errand-driver(5).
program: codex
tested: 0.177.3
silent: yes
logins: [~/.codex/auth.json, ~/.codex/.credentials.json, $CODEX_HOME/auth.json,
         $CODEX_HOME/.credentials.json]
protect: [.codex, $CODEX_HOME]

# It reads and searches through its shell, which its sandbox confines.
tools:
  read: {read: shell, grep: shell, glob: shell, list: shell, bash: shell, websearch: web_search}
  edit: {edit: apply_patch, write: apply_patch}

command:
  - args: [exec, --json, --skip-git-repo-check, -c, approval_policy="never"]
  - unless: may.bash
    rules:
      - when: {tools.*: apply_patch}
        refuse: codex cannot edit files without its shell; add bash to the agent's tools, or use
          another --driver
      - args: [--sandbox=read-only, --ignore-rules]
      - unless: [may.read, may.grep, may.glob, may.list]
        args: [--disable=shell_tool]
  # A rule file can let a command out of the sandbox.
  - when: may.bash
    rules:
      - when: {access: read}
        args: [--sandbox=read-only, --ignore-rules]
      - when: {access: edit}
        args: [--sandbox=workspace-write, --ignore-rules,
               -c, "sandbox_workspace_write.writable_roots=[]",
               -c, sandbox_workspace_write.exclude_slash_tmp=true,
               -c, sandbox_workspace_write.exclude_tmpdir_env_var=true]
      - when: {access: full}
        args: [--sandbox=danger-full-access]
  - when: narrowed
    args: [--disable=multi_agent]
  - unless: may.websearch
    args: [-c, web_search="disabled"]
  - when: model
    args: [--model=$model]
  - when: system
    args: [-c, "developer_instructions=${system|json}"]
  - when: schema_openai
    files: {schema.json: $schema_openai}
    args: [--output-schema=$scratch/schema.json]
  - when: session
    args: [resume, --, $session]
  - args: ["-"]

events:
  - when: {type: thread.started}
    session: $thread_id
  - when: {type: turn.started}
    begin: yes
  # The prompt is saved after turn.started, but before the model is asked.
  - when: {type: [item.started, item.completed, error]}
    unless: {item.type: error}
    taken: yes
  - when: {type: item.started}
    each: item
    rules:
      - when: {type: command_execution}
        tool_start: {id: $id, name: shell, input: $command}
      - when: {type: mcp_tool_call}
        tool_start: {id: $id, name: $server/$tool, input: $arguments}
      - when: {type: collab_tool_call}
        tool_start: {id: $id, name: $tool, input: $prompt}
  - when: {type: item.updated}
    tool_output: $item.aggregated_output
  - when: {type: item.completed}
    each: item
    rules:
      - when: {type: agent_message}
        text: $text
        answer: $text
      - when: {type: reasoning}
        thinking: $text
      - when: {type: command_execution, status: declined}
        denied: shell
      - when: {type: command_execution}
        tool_end: {id: $id, name: shell, input: $command, output: $aggregated_output}
      - when: {type: mcp_tool_call}
        tool_end: {id: $id, name: $server/$tool, input: $arguments,
                   output: $result.content.*.text$error.message}
      - when: {type: collab_tool_call}
        tool_end: {id: $id, name: $tool, input: $prompt}
      # The event lacks the patch, so the id keeps two edits of one file from looking like a loop.
      - when: {type: file_change}
        tool_end: {id: $id, name: apply_patch, input: "${changes.*.path|commas} ($id)"}
      - when: {type: web_search}
        tool_end: {id: $id, name: web_search, input: $query}
      - when: {type: error}
        warning: $message
  - when: {type: error}
    warning: $message
  - when: {type: turn.completed}
    reply_end: yes
    session_tokens: $usage.input_tokens + $usage.output_tokens
    final: yes
  - when: {type: turn.failed}
    error: $error.message
    rules:
      - when: {error.message: "*max_output_tokens*"}
        cut: yes
      - final: yes

faults:
  - when: {error: "*ran out of room in the model's context*"}
    fault: too_long
  - when: {error: "*no rollout found*"}
    fault: session
  - when: {error: "*Missing environment variable*"}
    fault: key

attach:
  - args: [resume]
  - when: model
    args: [--model=$model]
  - args: [--, $session]
