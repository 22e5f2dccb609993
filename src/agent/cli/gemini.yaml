# Google's Gemini CLI. The format is described in errand-driver(5).
program: gemini
tested: 0.72.0
oldest: 0.40.0
silent: yes
# Given TERM while the model is replying, it erases the whole turn from its session.
abrupt: yes
escape: /
ask: {protocol: acp}
logins: [~/.gemini/oauth_creds.json, ~/.gemini/gemini-credentials.json,
         ~/.gemini/mcp-oauth-tokens.json, ~/.gemini/.env, ~/.config/gcloud,
         $GEMINI_CLI_HOME/.gemini/oauth_creds.json, $GOOGLE_APPLICATION_CREDENTIALS]
protect: [.gemini]

find:
  settings: [/etc/gemini-cli/system-defaults.json, /etc/gemini-cli/settings.json,
             $GEMINI_CLI_SYSTEM_SETTINGS_PATH, .gemini/settings.json,
             $GEMINI_CLI_HOME/.gemini/settings.json or ~/.gemini/settings.json]
  trust: $GEMINI_CLI_TRUSTED_FOLDERS_PATH or $GEMINI_CLI_HOME/.gemini/trustedFolders.json or
    ~/.gemini/trustedFolders.json
  policies: $GEMINI_CLI_HOME/.gemini/policies or ~/.gemini/policies

tools:
  read:
    read: [read_file, read_many_files]
    grep: grep_search
    glob: glob
    list: list_directory
    webfetch: web_fetch
    websearch: google_web_search
    todowrite: write_todos
    bash: run_shell_command
    skill: activate_skill
  edit: {edit: replace, write: write_file}
  full: {task: invoke_agent}

# A policy of errand's that allowed a tool would outrank some of the person's that deny it. So the
# mode allows, which ranks below every one of them, and errand's policy denies.
# gemini's plan mode is no use here: it is not read-only, and leaving it approves everything.
command:
  - unless: ask
    args: [--output-format=stream-json]
  - when: ask
    args: [--acp]
  - args: [--policy=$scratch/policy.toml]
    files:
      policy.toml: |
        [[rule]]
        toolName = ["ask_user", "enter_plan_mode", "exit_plan_mode"]
        decision = "deny"
        priority = 999

  # gemini refuses any folder that the person has not marked. One marked as untrusted stays refused.
  - unless: {found.trust.*.here: DO_NOT_TRUST}
    args: [--skip-trust]

  # --policy replaces the places that gemini would have looked in.
  - each: found.settings.*.data.policyPaths.*
    rules:
      - args: [--policy=$item]
  - each: found.policies.*
    rules:
      - args: [--policy=$path]

  - unless: [found.settings.*.data.security.disableYoloMode,
             found.settings.*.data.admin.secureModeEnabled]
    args: [--approval-mode=yolo]
  - when: found.settings.*.data.security.disableYoloMode
    args: [--approval-mode=auto_edit]
  - when: withheld
    files:
      policy.toml: |
        [[rule]]
        toolName = $withheld
        decision = "deny"
        priority = 999
  - when: narrowed
    files:
      policy.toml: |
        [[rule]]
        toolName = ["mcp_*", "discovered_tool_*"]
        decision = "deny"
        priority = 999

  - unless: {access: full}
    files:
      # At priority 0, these give way to a server or tool that the person's settings allow.
      policy.toml: |
        [[rule]]
        toolName = ["mcp_*", "discovered_tool_*"]
        decision = "deny"
        priority = 0
    rules:
      - when: {access: edit}
        files:
          policy.toml: |
            [[rule]]
            toolName = "*"
            mcpName = "errand"
            decision = "allow"
            priority = 1
      - each: paths.protected_names.*
        rules:
          - files:
              policy.toml: |
                [[rule]]
                toolName = ["replace", "write_file"]
                argsPattern = """\\x00"file_path":"(|[^\\x00]*/)\\Q${item|escaped}\\E["/]"""
                decision = "deny"
                denyMessage = "errand: that path is protected below full access"
                priority = 999

  # It finds its shell on PATH. So do its hooks, and any script that starts gemini or a server.
  - when: shell
    files:
      bin/bash: |
        #!/bin/sh
        if [ "$$1" = -c ] && [ -z "$$GEMINI_PROJECT_DIR" ]; then exec ${shell|shell} "$$@"; fi
        exec "$$(PATH=${env.PATH|shell} command -v bash)" "$$@"
    env: {PATH: "$scratch/bin:$env.PATH", TMPDIR: $paths.tmp, GEMINI_PROJECT_DIR: ""}

  # The job that started this one could have written .gemini/settings.json here. gemini reads its
  # settings before it looks at --skip-trust, and so leaves that file out.
  - when: paths.untrusted
    env: {GEMINI_CLI_TRUST_WORKSPACE: "false"}

  - each: add_dirs.*
    rules:
      - args: [--include-directories=$item]
  - when: effort
    refuse: gemini takes its effort only from modelConfigs in its own settings; leave out --effort,
      and name such an alias with -m
  - when: model
    args: [--model=$model]
  - when: session
    unless: ask
    args: [--resume=$session]

events:
  - when: {type: init}
    begin: yes
    session: $session_id
    model: $model
  - when: {type: message, role: assistant}
    text_delta: $content
  # A prompt whose first reply breaks off is taken out of the session again.
  - when: {type: tool_use}
    taken: yes
    tool_start: {id: $tool_id, name: $tool_name, input: $parameters}
  - when: {type: tool_result}
    rules:
      - when: {error.type: [tool_not_registered, policy_violation]}
        denied: $tool_id
      - when: {error.message: ["*not in workspace*", "*denied by policy*", "Access denied*"]}
        denied: $tool_id
      - when: {error.message: "*resolves outside the allowed workspace*"}
        outside: $error.message
      - tool_end: {id: $tool_id, output: $output}
  - when: {type: error}
    warning: $message
    rules:
      - when: {message: "*empty response*"}
        reply_end: yes
      - when: {message: "*truncated because it exceeded the token limit*"}
        cut: yes
      # An AfterAgent hook gives the model another round.
      - when: {message: "Agent execution blocked*"}
        keep_answer: yes
      # After these two it still reports a success.
      - when: {message: "Loop detected*"}
        error: $message
        fault: loop
      - when: {message: "Maximum session turns*"}
        error: $message
  - when: {type: result}
    turn_tokens: $stats.total_tokens
    rules:
      - unless: {status: success}
        error: $error.message
        detail: $error.type
      - when: stats.models
        unless: stats.models.*
        rules:
          - when: {status: success, stats.total_tokens: 0}
            error: gemini asked no model; the conversation is too long, or a hook stopped it
            fault: too_long
      - final: yes

  # With --ask it speaks ACP, in which it passes off a retry as a thought.
  - when: {params.update.sessionUpdate: agent_thought_chunk, params.update.content.text: '\[Retry *'}
    warning: $params.update.content.text
    skip: yes
  - when: errand
    rules:
      - when: {errand: tool_end, status: failed,
               output: ["*not in workspace*", "*denied by policy*", "Access denied*", "errand: *"]}
        denied: $name
      # These reasons do not mean what ACP says: a reply that is cut ends as usual.
      - when: {errand: end, result.stopReason: max_tokens}
        error: gemini asked no model; the conversation is too long
        fault: too_long
        final: yes
        skip: yes
      - when: {errand: end, result.stopReason: max_turn_requests}
        error: gemini stopped at a loop, or at its maxSessionTurns
        fault: loop
        final: yes
        skip: yes

# It exits with the HTTP status modulo 256, or with a code of its own from 41 to 55.
faults:
  # It echoes the prompt. If that is too long to send, it exits before the echo is all written.
  - when: {exit: 0, truncated: true}
    unless: started
    error: gemini asked no model; the prompt is too long
    fault: too_long
  - when: {exit: 173}
    rules:
      - when: {error: ["*daily quota*", "*per day*", "*PerDay*", "*limit: 0[!0-9.]*",
                       "*exhausted your capacity*", "*spend* cap*", "*credits*"]}
        fault: quota
      - fault: rate_limit
  # Over ACP it gives a status in place of the exit code, and 500 for any error that has none.
  - when: {status: 429, error: ["*daily quota*", "*per day*", "*PerDay*", "*limit: 0[!0-9.]*",
                                "*exhausted your capacity*", "*spend* cap*", "*credits*"]}
    fault: quota
  - when: {status: 500, error: "*not found*"}
    fault: model
  - when: {details.*: TerminalQuotaError}
    fault: quota
  - when: {details.*: RetryableQuotaError}
    fault: rate_limit
  - when: {exit: [41, 145, 147]}
    fault: key
  - when: {details.*: ValidationRequiredError}
    fault: key
  - when: {exit: 148}
    fault: model
  - when: {exit: [243, 244, 246, 247, 248]}
    fault: overload
  - when: {error: "*Error resuming session*"}
    fault: session
  - when: {error: ["*empty response*", "*no final response*"], unanswered: true}
    fault: empty
  - when: {error: ["*malformed function call*", "*unexpected tool call*"]}
    fault: overload
  - when: {error: "*ncomplete JSON segment*"}
    fault: network

attach:
  - args: [--resume=$session]
  - when: model
    args: [--model=$model]
