"""Where lessons come from: self-play, games against opponents, or a teacher.

Four loops in this project play games, and each needs something that the others cannot give:

- This package's never ends. It restarts games in place, so that every batch is full, explores, and
  keeps the value of each move that it plays.
- `ludo_env.bots.match` plays fixed dice to the end, which fair measurements need.
- `ludo_env.step` stops at each of a learner's decisions, as an environment must.
- `ludo_env.engine.playout` plays random games in one compiled call, with no bot to ask.
"""
