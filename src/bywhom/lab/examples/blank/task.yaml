# docs/reference/lab-task.md describes every key.
description: |
  Say here what the agents are to improve, and what they must not break.
  As a placeholder: make answer() in solution.py come as near to 42 as it can.

seed: seed                 # the code to start from; it may be a whole repository, such as ..
grader: grader.py:grade    # or {command: "python {private}/grade.py"}, with that file under `private`
measures: distance
direction: minimize
timeout: 60                # seconds for one grading
private: []                # more files that only the grader may see

agents:
  - runtime: claude
    count: 2

limits:
  minutes: 30
