# pi. The format is described in errand-driver(5).
program: pi
tested: 1.10.0
live: yes
escape: /
greeting: '{"type":"get_state"}'
# Unlike the steer command, this also starts a run when there is none.
message: '{"type":"prompt","streamingBehavior":"steer","message":${text|json}}'
logins: [~/.pi/agent/*auth.json, ~/.pi/agent/models.json, $PI_CODING_AGENT_DIR/*auth.json,
         $PI_CODING_AGENT_DIR/models.json]
protect: [.pi]

tools:
  read: {read: read, grep: grep, glob: find, list: ls}
  edit: {edit: edit, write: write}
  full: {bash: bash}

command:
  - args: [--mode, rpc]
  - when: {access: [read, edit]}
    args: [--no-approve]
  - unless: tools
    args: [--no-tools]
  - when: tools
    rules:
      - when: {access: read}
        args: [--tools, "${tools.*|commas}", --no-mcp]
      - when: narrowed
        unless: {access: read}
        args: [--tools, "${tools.*|commas}", --no-mcp]
      - when: {access: edit}
        unless: narrowed
        args: [--tools, "${tools.*|commas},mcp__errand__*"]
  # Its file tools take any path, so an extension keeps them in the directory.
  - when: {access: edit}
    args: [--extension, $scratch/confine.js]
    files:
      confine.js: |
        import { lstatSync, realpathSync } from "node:fs";
        import { dirname, resolve, sep } from "node:path";

        function inside(given) {
          // pi gives these spellings a meaning of their own.
          if (/^(@|~|file:)|[\u00a0\u2000-\u200a\u202f\u205f\u3000]/.test(given)) return false;
          let path = resolve(given);
          if (path.split(sep).includes(".git")) return false;
          while (!lstatSync(path, { throwIfNoEntry: false })) path = dirname(path);
          return (realpathSync(path) + sep).startsWith(realpathSync(".") + sep);
        }

        export default (pi) =>
          pi.on("tool_call", ({ toolName, input }) => {
            if (["edit", "write"].includes(toolName) && !inside(input.path))
              return { block: true, reason: "errand: give a plain path in the working directory" };
          });
  - when: model
    args: [--model, $model]
  - when: session
    args: [--session, $session]
  - when: system
    files: {system.md: $system}
    args: [--append-system-prompt, $scratch/system.md]

# It exits with 0 after an API error, and each retry runs from agent_start to agent_end.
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
  - when: {type: message_end, message.role: user}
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
  - when: {type: response, command: [prompt, parse], success: false}
    error: $error
    final: yes
  - when: {type: response, data.disposition: handled}
    error: an extension of pi took the prompt; word it otherwise
    fault: refused
    final: yes
  - when: {type: agent_settled}
    rules:
      - when: aborted
        error: pi was interrupted
      - final: yes

faults:
  - when: {error: "Session found in different project*"}
    fault: session
  - when: {error: "terminated*"}
    fault: network

attach:
  - args: [--session, $session]
  - when: model
    args: [--model, $model]
  - when: system_file
    args: [--append-system-prompt, $system_file]
