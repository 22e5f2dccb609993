# opencode. The format is described in errand-driver(5).
program: opencode
tested: 1.19.5
silent: yes
logins: [~/.local/share/opencode/*auth.json, $XDG_DATA_HOME/opencode/*auth.json]
protect: [.opencode, opencode.json, opencode.jsonc, ~/.config/opencode]

# These are the names of its permissions. One covers every way to change a file.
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
  edit: {edit: edit, write: edit}
  full: {bash: bash, task: task}

# The permissions go on an agent of our own, since an agent's outrank the global ones. The last
# rule that fits decides, and none may be "ask", which ends the run.
command:
  - args: [run, --format=json, --thinking, --agent=errand, --title=errand, --dir=$directory]
    env: {OPENCODE_CONFIG_CONTENT: "{"}
  - when: system
    files: {system.md: $system}
    env: {OPENCODE_CONFIG_CONTENT: '"instructions":["${scratch|escaped}/system.md"],'}
  - env: {OPENCODE_CONFIG_CONTENT: '"agent":{"errand":{"mode":"primary","permission":{'}
  - when: {access: full}
    rules:
      - unless: narrowed
        env: {OPENCODE_CONFIG_CONTENT: '"*":"allow",'}
      - when: narrowed
        env: {OPENCODE_CONFIG_CONTENT: '"*":"deny","external_directory":"allow",'}
  - unless: {access: full}
    env: {OPENCODE_CONFIG_CONTENT: '"*":"deny",'}
  - when: {access: read}
    env: {OPENCODE_CONFIG_CONTENT: '"external_directory":"allow",'}
  - when: {access: edit}
    env: {OPENCODE_CONFIG_CONTENT: '"external_directory":"deny",'}
    rules:
      - unless: narrowed
        env: {OPENCODE_CONFIG_CONTENT: '"errand_*":"allow",'}
  - each: tools.*
    rules:
      - env: {OPENCODE_CONFIG_CONTENT: '"$item":"allow",'}
  - each: withheld.*
    rules:
      - env: {OPENCODE_CONFIG_CONTENT: '"$item":"deny",'}
  - env: {OPENCODE_CONFIG_CONTENT: '"invalid":"allow","doom_loop":"allow","question":"deny"}}}}'}
  - when: model
    args: [--model=$model]
  - when: session
    args: [--session=$session]

events:
  - session: $sessionID
  - when: {type: step_start}
    taken: yes
    request: $part.id
  - when: {type: reasoning}
    thinking: $part.text
  - when: {type: text}
    unless: part.synthetic
    text: $part.text
  - when: {type: tool_use}
    each: part
    rules:
      - when: {tool: invalid, state.input.error: "*unavailable tool*"}
        denied: $state.input.tool
      - when: {state.error: ["*rejected permission*", "*rule which prevents*"]}
        denied: $tool
      - tool_end: {id: $callID, name: $tool, input: $state.input, output: $state.output$state.error}
  # No event ends a run: its last step does.
  - when: {type: step_finish}
    each: part
    rules:
      - input_tokens: $tokens.input + $tokens.cache.read + $tokens.cache.write
        output_tokens: $tokens.output + $tokens.reasoning
        cost: $cost
        reply_end: yes
      - when: {reason: length}
        cut: yes
      - when: {reason: [content-filter, error]}
        error: the model stopped ($reason)
      - when: {reason: [stop, length, content-filter, error]}
        final: yes
  - when: {type: error}
    each: error
    rules:
      - unless: data.message
        warning: $name
      - error: $data.message
        status: $data.statusCode
      - when: {name: ContextOverflowError}
        fault: too_long
      - when: {name: ProviderAuthError}
        fault: key
      - when: {name: MessageOutputLengthError}
        cut: yes
      - final: yes

faults:
  # This is all that it says of a model that it does not know.
  - when: {error: "Unexpected server error*"}
    unless: started
    fault: model
    hint: most often the model is unknown, so check it with 'opencode models'
  - when: {error: "*auto-rejecting*"}
    fault: other
    hint: opencode stops at a permission that it would ask for

attach:
  - args: [--session=$session]
  - when: model
    args: [--model=$model]
