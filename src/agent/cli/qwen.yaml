# Qwen Code. The format is described in errand-driver(5).
program: qwen
tested: 0.24.4
protocol: acp
escape: /
logins: [~/.qwen/oauth_creds.json, ~/.qwen/mcp-oauth-tokens.json, ~/.qwen/.env,
         $QWEN_HOME/oauth_creds.json, $QWEN_HOME/mcp-oauth-tokens.json, $QWEN_HOME/.env]
protect: [.qwen, .mcp.json, $QWEN_HOME]
find:
  system: $QWEN_CODE_SYSTEM_SETTINGS_PATH or /etc/qwen-code/settings.json
  user: $QWEN_HOME/settings.json or ~/.qwen/settings.json
  project: .qwen/settings.json

# In the mode "default" it asks before it writes. What it still asks in "yolo" is the person's rule.
modes: {read: default, edit: default, full: yolo}
approve: [read, edit]

tools:
  read:
    read: read_file
    grep: grep_search
    glob: glob
    list: list_directory
    webfetch: web_fetch
    websearch: web_search
    todowrite: todo_write
    bash: run_shell_command
    skill: skill
  edit: {edit: edit, write: write_file, notebookedit: notebook_edit}
  full: {task: [agent, create_sub_session, team_create, workflow], bash: [monitor, exec]}

command:
  - args: [--acp]
    env: {QWEN_CODE_SYSTEM_SETTINGS_PATH: $scratch/settings.json}
    files:
      settings.json: |
        {"ui": {"enableFollowupSuggestions": false},
         "tools": {"disabled": ["enter_plan_mode", "exit_plan_mode", "enter_worktree",
                                "exit_worktree", "cron_create", "loop_wakeup"]}
  - unless: ask
    args: [--exclude-tools=ask_user_question]
  - when: found.system
    refuse: errand would replace the system settings of qwen; move them to system-defaults.json
  - when: withheld
    args: ["--exclude-tools=${withheld.*|commas}"]
  - when: narrowed
    args: [--allowed-mcp-server-names=errand-none]

  # An "ask" outranks the person's "allow", so errand sees every write. In a folder that it does
  # not trust, qwen reads none of the project's settings, so errand passes their denials on.
  - unless: {access: full}
    env: {QWEN_CODE_TRUSTED_FOLDERS_PATH: $scratch/trust.json}
    files:
      trust.json: '{${directory|json}: "DO_NOT_TRUST"}'
      settings.json: |
        , "security": {"folderTrust": {"enabled": true}},
          "memory": {"enableManagedAutoMemory": false},
          "permissions": {"deny": ${found.project.*.data.permissions.deny.*|list}, "ask":
    rules:
      - when: {access: read}
        files: {settings.json: "$askable}"}
      - when: {access: edit}
        files: {settings.json: '["edit", "write_file", "notebook_edit"]}'}
      # errand could not tell a request that such a rule causes from one that it should allow.
      - each: found.*.*.data.permissions.ask.*
        rules:
          - args: [--exclude-tools=$item]
      - each: found.project.*.data.tools.exclude.*
        rules:
          - args: [--exclude-tools=$item]
      - when: {access: edit}
        args: [--allowed-tools=mcp__errand]
  - when: effort
    files: {settings.json: ', "model": {"reasoningEffort": ${effort|json}}'}
  - files: {settings.json: "}"}

  # It finds its shell on PATH. So do its hooks, and any script that starts qwen or a server.
  - when: shell
    files:
      bin/bash: |
        #!/bin/sh
        if [ "$$1" = -c ] && [ -z "$$QWEN_PROJECT_DIR" ]; then exec ${shell|shell} "$$@"; fi
        exec "$$(PATH=${env.PATH|shell} command -v bash)" "$$@"
    env: {PATH: "$scratch/bin:$env.PATH", QWEN_PROJECT_DIR: ""}
  - each: add_dirs.*
    rules:
      - args: [--include-directories=$item]
  - when: system
    args: [--append-system-prompt=$system]
  - when: model
    args: [--model=$model]

events:
  # Its id for a model has the provider and more around the name.
  - when: {errand: session}
    session: $session
    model: $model_name
    skip: yes
  # A chunk with no text carries the tokens of each request.
  - when: params.update._meta.usage
    each: params.update._meta.usage
    rules:
      - turn_tokens: $totalTokens
        context_tokens: $totalTokens
  - when: {errand: tool_end, status: failed,
           output: ["*not found in registry*", "*permission was declined*", "*deny rule*"]}
    denied: $name

attach:
  - args: [--resume=$session]
  - when: model
    args: [--model=$model]
