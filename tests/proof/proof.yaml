# The driver of ./agent.
program: agent

command:
  - env:
      access: $access
      session: $session

events:
  - {when: session, session: $session}
  - {when: taken, taken: yes, begin: yes}
  - {when: text, text_delta: $text, output_tokens: $tokens}
  - {when: error, error: $error, status: $status}
  - {when: final, final: yes}
