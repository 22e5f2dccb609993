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

- when: {errand: tool_start}
  taken: yes
  tool_start: {id: $id, name: $name, input: $input}
- when: {errand: tool_end}
  tool_end: {id: $id, name: $name, output: $output}
- when: {errand: usage}
  turn_tokens: $usage.totalTokens
- when: {errand: follow_up}
  begin: yes

- when: {errand: end}
  unless: error
  reply_end: yes
  rules:
    - when: {result.stopReason: max_tokens}
      cut: yes
    - unless: {result.stopReason: [end_turn, max_tokens]}
      error: the agent stopped with the reason "$result.stopReason"
    - when: {result.stopReason: refusal}
      fault: refused
