name: circles
description: |
  Place 26 circles in the unit square, so that none overlaps another or crosses a side, and the sum of their radii is
  as large as it can be. solution.json lists them, each as [x, y, radius]. The best sum known is 2.635977.

grader: grader.py:grade
measures: sum of radii
direction: maximize
timeout: 20
noise: 0.00001

agents:
  - runtime: search
    count: 2
stagger: 1

limits:
  minutes: 2
