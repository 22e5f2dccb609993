# OpenAI's Codex CLI. The format is described in errand-driver(5).
program: codex
tested: 0.177.3
# In earlier ones the sandbox fails to start under errand's permission profile.
oldest: 0.162.0
silent: yes
sandbox: yes
ask: {protocol: codex-app-server}
logins: [~/.codex/auth.json, ~/.codex/.credentials.json, $CODEX_HOME/auth.json,
         $CODEX_HOME/.credentials.json]
protect: [.codex, $CODEX_HOME]

find:
  config: [/etc/codex/config.toml, $CODEX_HOME/config.toml or ~/.codex/config.toml]

# It reads and searches through its shell, which its own sandbox confines.
tools:
  read: {read: shell, grep: shell, glob: shell, list: shell, bash: shell, websearch: web_search}
  edit: {edit: apply_patch, write: apply_patch}

command:
  - when: ask
    args: [app-server, --enable=default_mode_request_user_input]
  - unless: ask
    args: [exec, --json, --skip-git-repo-check, -c, approval_policy="never"]
  - unless: may.bash
    rules:
      - when: {tools.*: apply_patch}
        refuse: codex cannot edit files without its shell; add bash to the agent's tools, or use
          another --driver
      - unless: [may.read, may.grep, may.glob, may.list]
        args: [--disable=shell_tool]
  - each: found.config.*
    rules:
      - when: {error: "*", text: "*default_permissions*"}
        refuse: "cannot read the permission profile in $path: $error; simplify that line"

  # --sandbox would replace a permission profile of the person's, with the paths that it denies.
  - when: {access: full, may.bash: true}
    unless: {found.config.*.data.default_permissions: "[!:]*"}
    rules:
      - unless: ask
        args: [--sandbox=danger-full-access]
      - when: ask
        args: [-c, sandbox_mode="danger-full-access"]

  # Otherwise the job has a profile that extends the person's. It always denies some path, because
  # then not even an "allow" in a rules file takes a command out of the sandbox.
  - unless: {access: full}
    rules:
      - args: [-c, default_permissions="errand", -c, 'permissions.errand={filesystem={']
      - unless: {found.config.*.data.default_permissions: "[!:]*"}
        append: '":root"="read",'
      - when: {found.config.*.data.default_permissions: "[!:]*"}
        append: '":tmpdir"="read",":slash_tmp"="read",'
      - when: {access: read}
        append: '":workspace_roots"={"."="read"},'
      - each: paths.writable.*
        when: may.bash
        rules:
          - append: '${item|json}="write",'
      - each: paths.writable.*
        unless: may.bash
        rules:
          - append: '${item|json}="read",'
      - each: paths.readable.*
        rules:
          - append: '${item|json}="read",'
      - each: paths.mountable.*
        rules:
          - append: '${item|json}="read",'
      - each: paths.hidden.*
        rules:
          - append: '${item|json}="deny",'
      # Without the network, its sandbox allows no connection at all.
      - each: paths.sockets.*
        when: network
        rules:
          - append: '${item|json}="deny",'
      - append: '"${paths.tmp|escaped}"="write","${paths.spool|escaped}"="deny"},network={enabled=$network}}'
      - args: [-c, 'shell_environment_policy.set.TMPDIR="${paths.tmp|escaped}"',
               -c, 'shell_environment_policy.set.XDG_CACHE_HOME="${paths.tmp|escaped}/.cache"',
               -c, 'shell_environment_policy.set.ERRAND_CONFINED="1"']
  - when: {access: full}
    unless: may.bash
    args: [-c, default_permissions="errand",
           -c, 'permissions.errand.filesystem={":root"="read",":workspace_roots"={"."="read"},${scratch|json}="deny"}']
  - each: found.config.*
    rules:
      - when: {data.default_permissions: "[!:]*"}
        args: [-c, "permissions.errand.extends=${data.default_permissions|json}"]

  # The job that started this one could have written .codex/config.toml in these directories.
  - when: paths.untrusted
    args: [-c, 'projects={']
    rules:
      - each: paths.untrusted.*
        rules:
          - append: '${item|json}={trust_level="untrusted"},'
      - append: '}'

  - when: effort
    args: [-c, "model_reasoning_effort=${effort|json}"]
    rules:
      - unless: {effort: [none, minimal, low, medium, high, xhigh, max]}
        refuse: codex has no effort '$effort'; use none, minimal, low, medium, high, xhigh or max
  - when: narrowed
    args: [--disable=multi_agent]
  - unless: may.websearch
    args: [-c, web_search="disabled"]
  - when: model
    unless: ask
    args: [--model=$model]
  - when: system
    args: [-c, "developer_instructions=${system|json}"]
  - when: schema_openai
    unless: ask
    files: {schema.json: $schema_openai}
    args: [--output-schema=$scratch/schema.json]
  - each: extra_args.*
    rules:
      - args: [$item]
  - when: session
    unless: ask
    args: [resume, --, $session]
  - unless: ask
    args: ["-"]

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
        tool_end: {id: $id, name: $tool, input: $prompt, output: $agents_states}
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
  - when: {error: ["*no rollout found*", "*no thread with id*"]}
    fault: session
  - when: {error: ["*Missing environment variable*", "*access token could not be refreshed*",
                   "Account credential*", "Token data is not available*"]}
    fault: key
  - when: {error: "To use Codex with your ChatGPT plan*"}
    fault: quota
  - when: {error: ["budget reached*", "*token budget exhausted*", "*session budget exceeded*"]}
    fault: budget
  - when: {error: "Error while reading the server response*"}
    fault: network
  - when: {error: "*reason: max_output_tokens*"}
    fault: other

# It restores a session's permission profile by name, and fails if that is "errand", which exists
# only during an attempt. It also restores the approval policy, which for a job is "never".
attach:
  - args: [resume, --ask-for-approval=on-request]
  - unless: {found.config.*.data.default_permissions: "*"}
    rules:
      - when: {access: read}
        args: [-c, 'default_permissions=":read-only"']
      - unless: {access: read}
        args: [-c, 'default_permissions=":workspace"']
  - each: found.config.*
    rules:
      - when: data.default_permissions
        args: [-c, "default_permissions=${data.default_permissions|json}"]
  - when: model
    args: [--model=$model]
  - args: [--, $session]
