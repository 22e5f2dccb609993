# oh-my-pi. The format is described in errand-driver(5).
program: omp
tested: 18.2.3
escape: /
logins: [~/.omp/agent/agent.db*, ~/.omp/agent/models.yml, ~/.omp/profiles,
         $PI_CODING_AGENT_DIR/agent.db*]
protect: [.omp, bunfig.toml]

tools:
  read: {read: read, list: read, grep: grep, glob: glob}
  edit: {edit: edit, write: write}
  full: {bash: bash, task: task}

command:
  - args: [-p, --mode, json, --allow-home, --config=$scratch/config.yml]
    # It would exit without waiting for a command in the background.
    files: {config.yml: "bash: {autoBackground: {enabled: false}}\n"}
  - unless: tools
    args: [--no-tools]
  - when: {access: full}
    args: [--approval-mode=yolo]
  - when: [narrowed, tools]
    args: [--tools, "${tools.*|commas}"]
  - when: tools
    unless: narrowed
    rules:
      - unless: {access: full}
        args: [--tools, "${tools.*|commas}"]
  - when: narrowed
    rules:
      - when: {access: full}
        args: [--extension=$scratch/confine.js]
  # Only this way of editing names its one file plainly.
  - unless: {access: full}
    args: [--extension=$scratch/confine.js, --no-lsp]
    files: {config.yml: "edit: {mode: replace}\nmcp: {enableProjectConfig: false}\n"}
  # --tools leaves those of MCP servers, and the file tools take any path.
  - files:
      confine.js: |
        import { lstatSync, realpathSync } from "node:fs";
        import { dirname, resolve, sep } from "node:path";

        function inside(given) {
          // omp gives these spellings a meaning of their own.
          if (!given || /^[@~["'\s]|:|[\u00a0\u2000-\u200a\u202f\u205f\u3000]/.test(given))
            return false;
          let path = resolve(given);
          if (path.split(sep).includes(".git")) return false;
          while (!lstatSync(path, { throwIfNoEntry: false })) path = dirname(path);
          return (realpathSync(path) + sep).startsWith(realpathSync(".") + sep);
        }

        export default (omp) =>
          omp.on("tool_call", ({ toolName, input }) => {
            if (!${tools}.includes(toolName))
              return { block: true, reason: "errand: this job may not use that tool" };
            if ("$access" != "full" && ["edit", "write"].includes(toolName) && !inside(input.path))
              return { block: true, reason: "errand: give a plain path in the working directory" };
          });
  - when: model
    args: [--model=$model]
  - when: {session: "-*"}
    refuse: omp would take the session '$session' for an option; start a new job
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
  # A new session is not saved until it holds a reply.
  - when: {type: [tool_execution_start, turn_end]}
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
      - when: {isError: true, result.content.*.text: ["Tool * not found", "errand: *"]}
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

attach:
  - args: [--allow-home, --resume=$session]
  - when: model
    args: [--model=$model]
  - when: system_file
    args: [--append-system-prompt, $system_file]
