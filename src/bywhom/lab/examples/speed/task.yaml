name: speed
description: |
  Make count_pairs in pairs.py faster. It counts the pairs of items, at different places in a list, whose sum is a
  target. It must give the same results, and use only Python's standard library.

grader: grader.py:Timer
measures: time in milliseconds
direction: minimize
timeout: 60
repeats: 5                 # timing is noisy, so a small difference counts as the same

agents:
  - runtime: manual        # you, or an agent of your own; try --agent claude

limits:
  attempts: 30
