# The Kilo CLI, a fork of opencode. The format is described in errand-driver(5).
program: kilo
tested: 7.7.9
protocol: acp
escape: /
logins: [~/.local/share/kilo/*auth.json, $XDG_DATA_HOME/kilo/*auth.json]
protect: [.kilo, .kilocode, kilo.json, kilo.jsonc, ~/.config/kilo]

# opencode.ts gives the agent "errand" its permissions. What it still asks is the person's rule.
modes: {read: errand, edit: errand, full: errand}
approve: []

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

command:
  - args: [acp]
    copy: [guard.ts, opencode.ts, opencode-acp.ts]
    files:
      access.json: |
        {"access": "$access", "narrowed": $narrowed, "tools": $tools, "withheld": $withheld,
         "shell": "${shell|escaped}", "directory": ${directory|json}, "paths": ${paths|merged}}
  - when: paths.untrusted
    refuse: kilo would run any plugin that the parent job wrote in $directory; start it in the
      parent's own directory, and name this one in the prompt
  - when: system
    files: {system.md: $system}

  # Either variable may hold rules of the person's, so errand takes one that is free.
  - unless: env.KILO_CONFIG_CONTENT
    env:
      KILO_CONFIG_CONTENT: |
        {"plugin": ["${scratch|escaped}/opencode-acp.ts"], "instructions": ["${scratch|escaped}/system.md"],
         "agent": {"errand": {"mode": "primary", "permission": {"*": "deny"}}}}
  - when: env.KILO_CONFIG_CONTENT
    env: {KILO_CONFIG: $scratch/kilo.json}
    files:
      kilo.json: |
        {"plugin": ["${scratch|escaped}/opencode-acp.ts"], "instructions": ["${scratch|escaped}/system.md"],
         "agent": {"errand": {"mode": "primary", "permission": {"*": "deny"}}}}
    rules:
      - when: env.KILO_CONFIG
        refuse: errand needs KILO_CONFIG or KILO_CONFIG_CONTENT for itself; unset one

events:
  # opencode.ts prints these two, and opencode-acp.ts the third.
  - when: {type: errand_progress}
    working: yes
  - when: {type: errand_retry}
    warning: $message
    waits: $delay
  - when: {method: _errand/step}
    each: params
    rules:
      - turn_tokens: $tokens
        turn_cost: $cost
      - when: {reason: length}
        cut: yes
  # A reply has the tokens of only the last request.
  - when: {errand: usage}
    skip: yes
  - when: {errand: tool_end, status: failed}
    rules:
      - when: {output: ["Model tried to call unavailable tool*", "*rule which prevents*", "errand: *"]}
        denied: $name
      - when: {output: "errand: * is outside this job's*"}
        outside: $output
  - when: {errand: end, error.data.errorName: ContextOverflowError}
    fault: too_long

attach:
  - args: [--session=$session]
  - when: model
    args: [--model=$model]
