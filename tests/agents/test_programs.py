"""Any program is an agent, any agent is a program, and their faults are results."""

import csv
import gc
import json
import pickle
import shutil
import subprocess
import sys
import time

import gymnasium
import numpy as np
import psutil
import pytest

from helpers import ROOT, TEXT, TINY, first, long, program, timeless
from ludo_agents import arena, compare, dataset, grade, load
from ludo_agents.players.spec import Spec
from ludo_cli.session.saves import saved_games
from ludo_env import AgentError, FileError, LudoError, Position, Record, Rules
from ludo_env.support import shell
from ludo_train import train

pytestmark = pytest.mark.slow

RULES, NEVER = "entry=any,no_exact_home,pawns=2", 10**9
QUESTION = {"rules": "star", "position": "red=28,9,y,y green=4,y,y,y turn=red", "die": 2}


@pytest.fixture
def unruly(tmp_path):
    return lambda what, period=NEVER: program(
        ROOT / "tests/agents/unruly.py", what, period, tmp_path
    )


def started(folder):
    return list(map(int, (folder / "pids").read_text(encoding="utf-8").split()))


def survivors(folder):
    def runs(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(runs, started(folder)))


def outcome(result):
    return result["rolls_per_game"], [
        (own["win_rate"], own["decisions"]) for own in result["agents"]
    ]


def test_a_program_is_asked_what_the_manual_says_and_plays_as_a_function_does(unruly, tmp_path):
    rules = f"{RULES},teams"
    result = arena([unruly("notes"), "easy"], rules, 40)
    assert outcome(result) == outcome(arena([first, "easy"], rules, 40))
    questions = list(map(json.loads, (tmp_path / "lines").read_bytes().splitlines()))
    assert (len(questions), survivors(tmp_path)) == (result["agents"][0]["decisions"], [])
    assert len({question["game"] for question in questions}) == 40
    manual = (ROOT / "docs/programs.md").read_text(encoding="utf-8").split("```json")[1]
    for question in [json.loads(manual.partition("```")[0]), *questions[::20]]:
        position = Position.parse(question["position"])
        assert list(question) == list(questions[0])
        assert [own and list(own) for own in position.pawns] == question["pawns"]
        assert (position.turn, position.sixes) == (question["turn"], question["sixes"])
        legal = Rules.parse(question["rules"]).legal_moves(position, question["die"])
        assert (list(legal), 0 <= question["seed"] < 2**31) == (question["legal"], True)


def test_it_plays_in_an_environment_in_training_and_in_the_game(unruly, tmp_path, ludo):
    def steps(env):
        return [env.step(0)[0]["observation"].tolist() for _ in range(8)]

    envs = [gymnasium.make("Ludo-v0", rules=RULES, opponents=own) for own in (unruly("ok"), first)]
    for env in envs:
        env.reset(seed=0)
    assert steps(envs[0]) == steps(envs[1])
    assert steps(pickle.loads(pickle.dumps(envs[0].unwrapped))) == steps(envs[1])
    settings = {"opponents": unruly("ok"), "rules": RULES, "games": 1, "parallel_games": 4}
    assert train(tmp_path / "run", TINY | settings)["finished"]
    assert "wins!" in ludo("play", "--watch", "--rules", RULES, "--level", unruly("ok"), "easy")[1]
    assert Spec.parse(Record.load(saved_games("finished")[0]).players[0]).runs_code
    del envs, env
    gc.collect()
    assert survivors(tmp_path) == []


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
@pytest.mark.parametrize("rules", ["star", "classic,teams"])
def test_the_example_in_javascript_beats_random(rules):
    bot = f"exec:{shell.command_line('node', ROOT / 'examples/bot.js')}"
    own = arena([bot, "random"], rules, 60)["agents"][0]
    assert (own["interval"][0] > 0.5, own["takes_capture"] > 0.8) == (True, True)


@pytest.mark.parametrize("kind", ["crash", "exit", "illegal", "unreadable", "timeout"])
def test_each_fault_is_counted_and_shown_and_the_program_goes_on(kind, unruly, tmp_path):
    limit = 1.5 if kind == "timeout" else None
    result = arena([unruly(kind, 20), "random"], RULES, 2, on_fault="random", move_seconds=limit)
    own, other = result["agents"]
    assert own["faults"] == other["faults"] | {kind: own["decisions"] // 20} != other["faults"]
    assert len(started(tmp_path)) == 1 + (kind != "illegal") * ((own["decisions"] - 1) // 20)
    example = own["first_faults"][0]
    assert (
        len(Rules.parse(RULES).legal_moves(Position.parse(example["position"]), example["die"])) > 1
    )
    cause = {"crash": "KeyError", "exit": "status 0", "illegal": "7", "unreadable": "hello"}
    assert (cause.get(kind, "1.5 seconds") in example["message"], survivors(tmp_path)) == (True, [])
    with pytest.raises(AgentError, match=r"agent 'exec:.* in red="):
        arena([unruly(kind, 2), "random"], RULES, 2, move_seconds=limit)
    assert survivors(tmp_path) == []


@pytest.mark.parametrize(
    ("what", "kind"), [("deaf", "timeout"), ("endless", "unreadable"), ("crash", "crash")]
)
def test_one_that_always_fails_is_soon_left_alone(what, kind, unruly, tmp_path):
    limits = {"move_seconds": 0.2, "start_seconds": 0.5 if what == "deaf" else 10}
    own = arena([unruly(what, 1), "easy"], RULES, 300, on_fault="forfeit", **limits)["agents"][0]
    assert (own["win_rate"], own["faults"][kind]) == (0, 300)
    assert (len(started(tmp_path)) <= 5, survivors(tmp_path)) == (True, [])


def test_one_that_keeps_hanging_between_good_answers_is_too(unruly, tmp_path):
    own = arena([unruly("timeout", 3), "easy"], RULES, 16, on_fault="forfeit", move_seconds=0.2)
    assert (own["agents"][0]["faults"]["timeout"], len(started(tmp_path))) == (16, 4)


def test_a_slow_start_and_a_flood_of_messages_are_no_faults(unruly, capsys):
    result = arena([unruly("late"), unruly("chatter", 5)], RULES, 2, move_seconds=1.2)
    assert result["games"] == 2
    errors = capsys.readouterr().err
    assert (55_000 < len(errors) < 70_000, "is left out" in errors) == (True, True)


def test_lines_that_answer_nothing_are_a_fault(unruly):
    result = arena([unruly("twice", 1), "random"], RULES, 2, on_fault="forfeit")
    assert result["agents"][0]["faults"]["unreadable"] > 0


@pytest.mark.parametrize("workers", [1, long(2)])
def test_no_process_outlives_a_killed_arena(workers, unruly, tmp_path):
    command = "-m", "ludo_cli", "arena", unruly("breeds", 1), "random", f"--workers={workers}"
    with subprocess.Popen([sys.executable, *command], stderr=subprocess.DEVNULL) as process:
        while not ((tmp_path / "pids").exists() and len(started(tmp_path)) >= 3 * workers):
            assert process.poll() is None
            time.sleep(0.02)
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    with (tmp_path / "pids").open("a", encoding="utf-8") as file:
        print(*(own.pid for own in family), file=file)
    deadline = time.monotonic() + 30
    while survivors(tmp_path):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def clumsy(seen):
    """It fails whenever its last pawn that may move is the second."""
    if seen["action_mask"].nonzero()[0][-1] == 1 and seen["observation"].sum() % 1 < 0.1:
        raise KeyError("oops")
    return first(seen)


class Batched:
    name, batched = "clumsy", True

    def act(self, seen):
        rows = range(len(seen["action_mask"]))
        return [clumsy({key: own[row] for key, own in seen.items()}) for row in rows]


@pytest.mark.parametrize("on_fault", ["forfeit", "random"])
def test_a_python_agents_faults_are_the_same_alone_in_a_batch_and_in_a_process(on_fault):
    def entry(agent, **more):
        own = arena([agent, "random"], RULES, 12, on_fault=on_fault, **more)["agents"][0]
        return timeless(own)

    alone = entry(clumsy)
    assert (alone["faults"]["crash"] > 0, "line " in alone["first_faults"][0]["message"]) == (
        True,
    ) * 2
    assert entry(Batched()) == alone
    assert entry(f"{__file__}:clumsy", move_seconds=20) == alone | dict.fromkeys(
        ["name", "player"], f"{__file__}:clumsy"
    )


@pytest.mark.long
def test_a_python_agent_that_is_stuck_in_c_dies_or_cannot_load(tmp_path):
    def stuck(seen):
        return sum(range(10**15))  # it holds the GIL, and takes no signal

    (tmp_path / "dies.py").write_text("import os\nact = lambda _: os._exit(3)", encoding="utf-8")
    (tmp_path / "broken.py").write_text("def act(:", encoding="utf-8")
    agents = [stuck, f"{tmp_path / 'dies.py'}:act", f"{tmp_path / 'broken.py'}:act", "random"]
    before = psutil.Process().children()
    limits = {"move_seconds": 1, "start_seconds": 60}
    result = arena(agents, RULES, 12, players=2, on_fault="forfeit", **limits)
    messages = [own["first_faults"][0]["message"] for own in result["agents"][:3]]
    for message, cause in zip(messages, ["within 1 s", "status 3", "SyntaxError"], strict=True):
        assert cause in message
    assert (result["agents"][3]["win_rate"], psutil.Process().children()) == (1, before)
    with pytest.raises(FileError, match=r"there is no nowhere\.py"):
        arena(["nowhere.py:act", "random"], on_fault="forfeit")


@pytest.mark.parametrize(
    ("rules", "others", "rates"), [(RULES, 2, [0, 0.5, 0.5]), (f"{RULES},teams", 3, [0, 0, 1, 1])]
)
def test_the_opponents_share_a_forfeited_game(rules, others, rates, tmp_path):
    agents = [lambda seen: None, *["random", "easy", "heuristic"][:others]]
    result = arena(agents, rules, 6, on_fault="forfeit", records=tmp_path, csv=tmp_path / "a.csv")
    assert [own["win_rate"] for own in result["agents"]] == rates
    assert result["agents"][0]["faults"]["unreadable"] == result["games"]
    game = Record.load(tmp_path / "game-000001.ludo").replay()
    assert (game.winner, game.position.turn, len(game.legal_moves)) == (None, 0, 2)
    row = next(csv.DictReader((tmp_path / "a.csv").read_text(encoding="utf-8").splitlines()))
    assert "red" not in row["winner"].split("+")


def test_the_other_tournaments_count_faults_too(tmp_path):
    given = {"games": 8, "on_fault": "forfeit"}
    assert compare(lambda seen: 9, "random", RULES, **given)["a"]["faults"]["illegal"] == 8
    graded = grade(lambda seen: sys.exit(), RULES, judge="hard", **given)
    assert (graded["faults"]["exit"], 30 < graded["points_lost"] < 70) == (8, True)
    assert dataset(tmp_path / "a.npz", clumsy, RULES, 2, **given)["faults"]["crash"] > 0
    with np.load(tmp_path / "a.npz") as data:
        assert data["action_mask"][np.arange(len(data["action"])), data["action"]].all()


@pytest.mark.parametrize("agent", ["hard", f"{ROOT / 'tests/forms.py'}:Moves"])
def test_a_served_agent_plays_as_it_does_here(agent, monkeypatch):
    served = program("-m", "ludo_cli", "serve", agent)
    assert outcome(arena([served, "easy"], RULES, 4)) == outcome(arena([agent, "easy"], RULES, 4))


@pytest.mark.parametrize(
    ("line", "cause"),
    [("{oops", "line 3: it is not JSON"), (json.dumps(QUESTION | {"die": 7}), "line 3: the die")],
)
def test_serve_answers_any_client_and_names_a_bad_line(line, cause):
    lines = [f"\ufeff{json.dumps(QUESTION)}\r", json.dumps(QUESTION | {"legal": [1]}), line]
    command = sys.executable, "-m", "ludo_cli", "serve", "hard"
    done = subprocess.run(command, input="\n".join(lines), capture_output=True, **TEXT)
    (best,) = load("hard").choose("star", [QUESTION["position"]], [2])
    assert (done.returncode, done.stdout.split(), cause in done.stderr) == (
        1,
        [f"{best}", "1"],
        True,
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [("exec:", "needs a command"), ("exec:nodee a", "nodee was not found"), ('exec:a "b', "split")],
)
def test_a_bad_command(text, cause):
    with pytest.raises(AgentError, match=cause):
        arena([text, "random"], on_fault="forfeit")


@pytest.mark.parametrize(
    "given", [{"on_fault": "skip"}, {"move_seconds": 0}, {"move_seconds": "1"}, {"workers": 0}]
)
def test_bad_conduct(given):
    with pytest.raises(LudoError, match=next(iter(given))):
        arena(["random", "random"], **given)


def test_a_command_is_split_as_its_system_would_and_lasts(monkeypatch, tmp_path):
    (tmp_path / "my bot.js").touch()
    monkeypatch.chdir(tmp_path)
    spec = Spec.parse('exec:node "my bot.js" --depth +2')
    assert spec.lasting.command == ["node", str(tmp_path / "my bot.js"), "--depth", "+2"]
    monkeypatch.setattr(shell.sys, "platform", "win32")
    spec = Spec.parse(r"""exec:"C:\Program Files\node.exe" C:\O'Neil\a:b""")
    assert (spec.command, spec.target) == ([r"C:\Program Files\node.exe", r"C:\O'Neil\a:b"], None)


def test_a_program_may_use_our_server_itself(tmp_path):
    (tmp_path / "relay.py").write_text(
        """
import subprocess, sys
command, pipe = [sys.executable, "-m", "ludo_cli", "serve", "hard"], subprocess.PIPE
hard = subprocess.Popen(command, 0, stdin=pipe, stdout=pipe)
for line in sys.stdin.buffer:
    hard.stdin.write(line)
    print(int(hard.stdout.readline()), flush=True)
""",
        encoding="utf-8",
    )
    results = [arena([own, "easy"], RULES, 2) for own in (program(tmp_path / "relay.py"), "hard")]
    assert outcome(results[0]) == outcome(results[1])
