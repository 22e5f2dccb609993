# The rules for the notes that every two-way protocol writes. They run after the protocol's own.
- when: {errand: session}
  session: $session
  model: $model
- when: {errand: denied}
  denied: $name
  outside: $path
- when: {errand: end}
  rules:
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
