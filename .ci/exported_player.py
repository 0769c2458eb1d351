"""The JavaScript example plays from an exported file, under real `node`, as Swift does.

Run it in a folder that has `onnx_bot.js` and its packages.
"""

import ludo_agents
from ludo_env import AgentError

BOT = "exec:node onnx_bot.js swift.onnx"
TABLES = [
    ("star", 2, 2000),
    ("classic", 3, 150),
    ("open", 4, 100),
    ("star", ["red", "blue"], 100),
    ("star,teams", 4, 100),
    ("open,pawns=3,entry=any,no_six_bonus,no_three_sixes,no_exact_home", 2, 100),
]

for rules, players, games in TABLES:
    ludo_agents.export("swift", "swift.onnx", rules=rules)
    seats = players if isinstance(players, int) else len(players)
    swifts = ["swift"] * (1 if "teams" in rules else seats - 1)
    entry = ludo_agents.arena([BOT, *swifts], rules, games, players=players)["agents"][0]
    graded = ludo_agents.grade(BOT, rules, 24, players=players, judge="swift")
    low, high = entry["interval"]
    print(
        f"{rules}, {players}: it wins {entry['win_rate']:.1%} ({low:.1%} to {high:.1%}), and by "
        f"Swift's chances it gives away {graded['points_lost']:.4f} points a game"
    )
    assert low <= 1 / (1 + len(swifts)) <= high
    assert graded["points_lost"] < 0.001

try:
    ludo_agents.arena([BOT, "swift"], "classic", 2)
except AgentError as error:
    assert "the file is for" in str(error)
else:
    raise AssertionError("it played under other rules than its file's")
