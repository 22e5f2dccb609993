# For tests/programs/stub.
program: stub

tools:
  read: {read: cat}
  edit: {write: put}
  full: {bash: sh}

command:
  - env:
      access: $access
      tools: ${tools.*|commas}
      model: $model
      session: $session
      system: $system

events:
  - {when: session, session: $session}
  - {when: taken, taken: yes, begin: yes}
  - {when: request, request: ""}
  - {when: text, text_delta: $text}
  - {when: thought, thinking_delta: $thought}
  - {when: call, tool_start: {id: $call, name: $call, input: $input}}
  - {when: printed, tool_output: $printed}
  - {when: returned, tool_end: {id: $returned, output: $output}}
  - {when: tokens, output_tokens: $tokens, cost: $cost}
  - {when: reply_end, reply_end: yes}
  - {when: warning, warning: $warning}
  - {when: resets_at, resets_at: $resets_at}
  - {when: waits, waits: $waits}
  - {when: error, error: $error, status: $status}
  - {when: final, final: yes}
