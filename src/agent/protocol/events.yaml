# The rules that run after a driver's own `events` if it speaks ACP: errand-driver(5).
- when: {method: session/update}
  each: params.update
  rules:
    - when: {sessionUpdate: agent_message_chunk}
      text_delta: $content.text
    - when: {sessionUpdate: agent_thought_chunk}
      thinking_delta: $content.text
    - when: {sessionUpdate: [agent_message_chunk, agent_thought_chunk]}
      rules:
        - when: content.text
          taken: yes
    - when: {sessionUpdate: [tool_call, plan]}
      working: yes
    - when: {sessionUpdate: tool_call_update}
      tool_output: $content.*.content.text
    - when: {sessionUpdate: usage_update}
      context_tokens: $used
      context_window: $size
      rules:
        - when: {cost.currency: USD}
          session_cost: $cost.amount

- when: {errand: session}
  session: $session
  model: $model
- when: {errand: tool_start}
  taken: yes
  tool_start: {id: $id, name: $name, input: $input}
- when: {errand: tool_end}
  tool_end: {id: $id, name: $name, output: $output}
- when: {errand: denied}
  denied: $name
  outside: $path
- when: {errand: follow_up}
  turn_tokens: $result.usage.totalTokens
  begin: yes

- when: {errand: end}
  rules:
    - unless: error
      turn_tokens: $result.usage.totalTokens
      reply_end: yes
      rules:
        - when: {result.stopReason: max_tokens}
          cut: yes
        - unless: {result.stopReason: [end_turn, max_tokens]}
          error: the agent stopped with the reason "$result.stopReason"
    - each: error
      rules:
        - unless: data.details
          error: $message$item
        - when: data.details
          error: $data.details
        # gemini gives the HTTP status as the code.
        - status: $code
        - when: {code: -32000}
          fault: key
    - when: {fault: session}
      fault: session
    - when: {fault: model}
      fault: model
    - when: {fault: other}
      fault: other
    - final: yes
