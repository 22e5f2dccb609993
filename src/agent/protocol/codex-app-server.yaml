# The rules that run after a driver's own `events` if it speaks to `codex app-server`.
- when: {method: item/agentMessage/delta}
  text_delta: $params.delta
- when: {method: [item/reasoning/summaryTextDelta, item/reasoning/textDelta]}
  thinking_delta: $params.delta
- when: {method: item/commandExecution/outputDelta}
  tool_output: $params.delta
- when: {method: item/mcpToolCall/progress}
  tool_output: $params.message
- when: {method: item/fileChange/patchUpdated}
  working: yes

- when: {method: item/started}
  each: params.item
  rules:
    - when: {type: [agentMessage, reasoning]}
      begin: yes
    - when: {type: commandExecution}
      tool_start: {id: $id, name: shell, input: $command}
    - when: {type: fileChange}
      tool_start: {id: $id, name: apply_patch, input: $changes}
    - when: {type: mcpToolCall}
      tool_start: {id: $id, name: $server/$tool, input: $arguments}
    - when: {type: collabAgentToolCall}
      tool_start: {id: $id, name: $tool, input: $prompt}

- when: {method: item/completed}
  each: params.item
  rules:
    - when: {type: userMessage}
      taken: yes
    - when: {type: agentMessage}
      text: $text
    - when: {type: reasoning}
      thinking: $summary.*
    - when: {status: declined}
      denied: $id
    - when: {type: commandExecution}
      tool_end: {id: $id, name: shell, input: $command, output: $aggregatedOutput}
    - when: {type: fileChange}
      tool_end: {id: $id, name: apply_patch, input: $changes}
    - when: {type: mcpToolCall}
      tool_end: {id: $id, name: $server/$tool, input: $arguments,
                 output: $result.content.*.text$error.message}
    - when: {type: collabAgentToolCall}
      tool_end: {id: $id, name: $tool, input: $prompt}
    - when: {type: webSearch}
      tool_end: {id: $id, name: web_search, input: $query}

# When the context overflows, it gives the whole window as the total, with no input or output.
- when: {method: thread/tokenUsage/updated}
  each: params.tokenUsage
  rules:
    - session_tokens: $total.inputTokens + $total.outputTokens
      context_tokens: $last.totalTokens
      context_window: $modelContextWindow
- when: {method: error}
  warning: $params.error.message
- when: {method: turn/completed}
  each: params.turn
  rules:
    - when: {status: completed}
      reply_end: yes
    - when: {status: interrupted}
      error: codex was interrupted
    - unless: {status: [completed, interrupted]}
      error: $error.message
    - when: {error.message: "*max_output_tokens*"}
      cut: yes
