# A CLI that runs its prompt in the job's confined shell, and answers with what that printed.
program: sh

tools:
  read: {bash: sh}
  edit: {write: put}

command:
  - when: may.bash
    args: [-c, '"$${0:-bash}" -c "$$(cat)" 2>&1 | jq -Rsc "{output: .}"', $shell]
  - unless: may.bash
    args: [-c, 'echo "{\"output\": \"no shell\"}"']
  - env: {GIVEN: by job $env.ERRAND_JOB, DIRECTORIES: "${add_dirs.*|commas}"}

events:
  - tool_end: {id: "1", name: sh, output: $output}
    answer: $output
    final: yes
