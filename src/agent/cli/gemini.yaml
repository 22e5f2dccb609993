# Google's Gemini CLI. The format is described in errand-driver(5).
program: gemini
tested: 0.72.0
silent: yes
# Given TERM while the model is replying, it erases the whole turn from its session.
abrupt: yes
escape: /
logins: [~/.gemini/oauth_creds.json, ~/.gemini/gemini-credentials.json,
         ~/.gemini/mcp-oauth-tokens.json, ~/.gemini/.env, ~/.config/gcloud,
         $GEMINI_CLI_HOME/.gemini/oauth_creds.json, $GOOGLE_APPLICATION_CREDENTIALS]
protect: [.gemini]

tools:
  read:
    read: [read_file, read_many_files]
    grep: grep_search
    glob: glob
    list: list_directory
    webfetch: web_fetch
    websearch: google_web_search
    todowrite: write_todos
  edit: {edit: replace, write: write_file}
  full: {bash: run_shell_command, task: invoke_agent, skill: activate_skill}

# Its plan mode is not read-only, and leaving that mode approves everything: use a policy.
command:
  - args: [--output-format=stream-json, --skip-trust, --policy=$scratch/policy.toml]
    files:
      policy.toml: |
        [[rule]]
        toolName = ["ask_user", "enter_plan_mode", "exit_plan_mode"]
        decision = "deny"
        priority = 999
  - when: {access: read}
    args: [--approval-mode=default]
  - when: {access: edit}
    args: [--approval-mode=auto_edit]
    rules:
      - unless: narrowed
        files:
          policy.toml: |
            [[rule]]
            toolName = "*"
            mcpName = "errand"
            decision = "allow"
            priority = 998
  - when: {access: full}
    args: [--approval-mode=yolo]
  - when: tools
    files:
      policy.toml: |
        [[rule]]
        toolName = $tools
        decision = "allow"
        priority = 998
  # Some tool is withheld at every level but full.
  - when: withheld
    files:
      policy.toml: |
        [[rule]]
        toolName = "*"
        decision = "deny"
        priority = 997
  - when: narrowed
    unless: withheld
    files:
      policy.toml: |
        [[rule]]
        toolName = "*"
        mcpName = "*"
        decision = "deny"
        priority = 997
  - when: model
    args: [--model=$model]
  - when: session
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
      - tool_end: {id: $tool_id, output: $output}
  - when: {type: error}
    warning: $message
    rules:
      - when: {message: "*empty response*"}
        reply_end: yes
  - when: {type: result}
    turn_tokens: $stats.total_tokens
    rules:
      - unless: {status: success}
        error: $error.message
      - final: yes

# It exits with the HTTP status modulo 256.
faults:
  - when: {exit: 173}
    unless: {error: ["*daily quota*", "*per day*"]}
    fault: rate_limit
  - when: {exit: [41, 145, 147]}
    fault: key
  - when: {exit: [244, 246, 247, 248]}
    fault: overload
  - when: {error: "*Error resuming session*"}
    fault: session
  - when: {error: "*API Error: terminated*"}
    fault: network

attach:
  - args: [--resume=$session]
  - when: model
    args: [--model=$model]
