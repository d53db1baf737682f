name: A harness is not understood
description: Runs are only inferred, are shown wrongly, or are not shown at all.
body:
  - type: input
    id: harness
    attributes:
      label: Harness and version
      placeholder: opencode 2.2.5
    validations:
      required: true
  - type: textarea
    id: diagnostics
    attributes:
      label: Diagnostics
      description: >-
        Send a prompt, open Waitlight's popup on that tab, press "Copy diagnostics" and paste the result here. It holds
        Waitlight's version, the protocol, and counts of unknown event types and decoder errors. It holds no prompt,
        answer or address. If the popup has no such button, write which notice it shows.
      render: json
    validations:
      required: true
  - type: textarea
    id: seen
    attributes:
      label: What the agent did, and what Waitlight showed
      description: Please leave out prompts, answers and keys.
    validations:
      required: true
