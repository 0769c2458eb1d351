"""Any program is an agent, and each of its faults belongs to the question that met it."""

import gc
import json
import pickle
import shutil
import signal
import subprocess
import sys
import time

import gymnasium
import psutil
import pytest

from helpers import (
    ROOT,
    SHORT,
    TINY,
    first,
    is_running,
    long,
    needs_posix,
    program,
    wait_until,
    written,
)
from ludo_agents import arena, load
from ludo_agents.outside import messages, pipes
from ludo_agents.outside import program as programs
from ludo_agents.players.spec import Spec
from ludo_cli.session.saves import saved_games
from ludo_env import AgentError, LudoError, Position, Record, Rules
from ludo_env.support import shell
from ludo_train import train

pytestmark = pytest.mark.slow
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
STYLES = ("bare", "ids")


@pytest.fixture
def unruly(tmp_path):
    def text(what="nothing", when="rare", style="ids"):
        return program(ROOT / "tests/agents/unruly.py", what, when, style, tmp_path)

    return text


def started(folder):
    return list(map(int, (folder / "pids").read_text(encoding="utf-8").split()))


def survivors(folder):
    return list(filter(is_running, started(folder)))


def questions_in(folder):
    lines = (folder / "lines").read_bytes().splitlines()
    (folder / "lines").unlink()
    return list(map(json.loads, lines))


def outcome(result):
    entries = result["agents"]
    counts = [(own["win_rate"], own["decisions"], sum(own["faults"].values())) for own in entries]
    places = [(fault["position"], fault["die"]) for fault in entries[0]["first_faults"]]
    return result["rolls_per_game"], counts, places


class FailsWhereItIsRare:
    """What the truth is: an object with a fault at just the questions that `unruly.py` spoils."""

    def moves(self, states):
        progress = states.pawns[range(len(states)), states.turn].sum(axis=1)
        is_rare = (states.die == 2) & (progress % 7 == 0)
        return states.action_mask.argmax(axis=1) + 7 * is_rare


@pytest.mark.parametrize("style", STYLES)
def test_it_is_asked_what_the_manual_says_and_plays_as_a_function_does(style, unruly, tmp_path):
    rules = f"{SHORT},teams"
    result = arena([unruly(style=style), "easy"], rules, 20)
    assert outcome(result) == outcome(arena([first, "easy"], rules, 20))
    questions = questions_in(tmp_path)
    assert (len(questions), survivors(tmp_path)) == (result["agents"][0]["decisions"], [])
    assert len({question["id"] for question in questions}) == len(questions)
    assert len({question["game"] for question in questions}) == 20
    manual = (ROOT / "docs/programs.md").read_text(encoding="utf-8").split("```json")[1]
    for question in [json.loads(manual.partition("```")[0]), *questions[::20]]:
        position = Position.parse(question["position"])
        assert list(question) == list(questions[0])
        assert [own and list(own) for own in position.pawns] == question["pawns"]
        assert (position.turn, position.sixes) == (question["turn"], question["sixes"])
        legal = Rules.parse(question["rules"]).legal_moves(position, question["die"])
        assert (list(legal), 0 <= question["seed"] < 2**31) == (question["legal"], True)


def test_games_and_ids_say_nothing_of_the_seed(unruly, tmp_path):
    def told(seed):
        arena([unruly(), "random"], SHORT, 6, seed)
        questions = questions_in(tmp_path)
        return [{question[key] for question in questions[:30]} for key in ("id", "seed")], {
            question["game"] for question in questions
        }

    ((ids, seeds), games), ((other_ids, other_seeds), other_games) = told(1), told(2)
    assert (ids, games, seeds & other_seeds) == (other_ids, other_games, set())


def test_it_plays_in_an_environment_in_training_and_in_the_game(unruly, tmp_path, ludo):
    def steps(env):
        return [env.step(0)[0]["observation"].tolist() for _ in range(8)]

    envs = [gymnasium.make("Ludo-v0", rules=SHORT, opponents=own) for own in (unruly(), first)]
    for env in envs:
        env.reset(seed=0)
    assert steps(envs[0]) == steps(envs[1])
    assert steps(pickle.loads(pickle.dumps(envs[0].unwrapped))) == steps(envs[1])
    envs[0].close()
    settings = {"opponents": unruly(), "rules": SHORT, "games": 1, "parallel_games": 4}
    assert train(tmp_path / "run", TINY | settings)["finished"]
    assert "wins!" in ludo("play", "--watch", "--rules", SHORT, "--level", unruly(), "easy")[1]
    assert Spec.parse(Record.load(saved_games("finished")[0]).players[0]).runs_code
    gc.collect()
    assert survivors(tmp_path) == []


@needs_node
@pytest.mark.parametrize("rules", ["star", long("classic,teams")])
def test_the_example_in_javascript_beats_random_even_in_colour(rules, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    bot = f"exec:{shell.command_line('node', ROOT / 'examples/bot.js')}"
    own = arena([bot, "random"], rules, 60)["agents"][0]
    assert (own["interval"][0] > 0.5, own["takes_capture"] > 0.8) == (True, True)


CAUSES = {
    "crash": ("crash", "KeyError: 'oops'"),
    "exit": ("exit", "status 0"),
    "illegal": ("illegal", "pawn 7"),
    "unreadable": ("unreadable", "'hello'"),
    "endless": ("unreadable", "over 64 KiB"),
    "babbles": ("unreadable", "'thinking' in place of an answer"),
    "leftover": ("unreadable", "more lines"),
    "afterthought": ("unreadable", "more lines"),
    "other id": ("unreadable", "another question"),
    "timeout": ("timeout", "gave no answer within"),
}


@pytest.mark.parametrize(
    ("what", "style"),
    [
        *((what, "bare") for what in ("crash", "illegal", "leftover", "afterthought", "endless")),
        *((what, "ids") for what in ("exit", "illegal", "unreadable", "other id", "timeout")),
        ("babbles", "ids"),
        *(long(what, "bare") for what in ("exit", "unreadable", "timeout")),
        *(long(what, "ids") for what in ("crash", "endless")),
    ],
)
def test_only_the_games_that_met_a_fault_pay_for_it(what, style, unruly, tmp_path, monkeypatch):
    # A busy machine may hold up the surplus line, or a healthy answer.
    monkeypatch.setattr(programs, "LEAST_SURPLUS_SECONDS", 0.005)
    monkeypatch.setattr(programs, "STRAY_SECONDS", 0.2)
    limits = {"move_seconds": 0.5, "start_seconds": 2} if what == "timeout" else {}
    table = {"rules": SHORT, "games": 4, "seed": 3, "on_fault": "forfeit"}
    result = arena([unruly(what, style=style), "random"], **table, **limits)
    assert outcome(result) == outcome(arena([FailsWhereItIsRare(), "random"], **table))
    own, (kind, cause) = result["agents"][0], CAUSES[what]
    assert 0 < own["faults"][kind] < 4
    assert (cause in own["first_faults"][0]["message"], survivors(tmp_path)) == (True, [])
    restarts = len(started(tmp_path)) - 1
    assert (restarts == 0) == ((what, style) == ("illegal", "ids"))


@pytest.mark.parametrize("style", STYLES)
def test_by_default_a_fault_stops_the_arena_and_names_the_position(style, unruly, tmp_path):
    with pytest.raises(AgentError, match=r"'Bo' ended with .*oops.* with a 2 to play in red="):
        arena({"Bo": unruly("crash", style=style), "Cy": "random"}, SHORT, 40)
    assert survivors(tmp_path) == []


@pytest.mark.parametrize("what", ["leftover", "afterthought", "banner"])
def test_with_ids_a_stray_line_is_only_a_message(what, unruly, tmp_path, capsys):
    result = arena([unruly(what), "random"], SHORT, 8, 3, on_fault="forfeit")
    assert outcome(result) == outcome(arena([first, "random"], SHORT, 8, 3))
    assert (len(started(tmp_path)), capsys.readouterr().err != "") == (1, True)


def test_the_threads_that_windows_needs_do_the_same(unruly, tmp_path, monkeypatch):
    monkeypatch.setattr(pipes, "CAN_POLL", False)
    table = {"rules": SHORT, "games": 8, "seed": 3, "on_fault": "forfeit"}
    result = arena([unruly("crash"), "random"], **table)
    assert outcome(result) == outcome(arena([FailsWhereItIsRare(), "random"], **table))
    assert "oops" in result["agents"][0]["first_faults"][0]["message"]


@pytest.mark.parametrize(
    ("what", "kind", "starts", "cause"),
    [("deaf", "timeout", 3, "flush its output"), ("crash", "crash", 4, "KeyError")],
)
@pytest.mark.usefixtures("few_questions")
def test_one_that_fails_every_fixed_question_is_withdrawn(
    what, kind, starts, cause, unruly, tmp_path
):
    limits = {"move_seconds": 0.2, "start_seconds": 0.3} if what == "deaf" else {}
    result = arena([unruly(what, "always"), "easy"], SHORT, 300, on_fault="forfeit", **limits)
    own, other = result["agents"]
    assert (own["win_rate"], own["faults"][kind], other["withdrawn"]) == (0, 300, None)
    assert (cause in own["withdrawn"], own["withdrawn"] in result.report()) == (True, True)
    assert (len(started(tmp_path)) <= starts, survivors(tmp_path)) == (True, [])


@pytest.mark.usefixtures("few_questions")
def test_a_misspelt_script_is_not_ranked_as_a_weak_player():
    result = arena([program("bto.py"), "random"], SHORT, 2, on_fault="random")
    assert "can't open file" in result["agents"][0]["withdrawn"]


def test_a_slow_start_and_a_flood_of_messages_are_no_faults(unruly, capsys):
    result = arena([unruly("late"), unruly("chatter", "always")], SHORT, 2, move_seconds=1.2)
    assert result["agents"][0]["seconds_per_move"] < 1.5 / result["agents"][0]["decisions"]
    errors = capsys.readouterr().err
    assert (65_000 < len(errors) < 66_000, "is left out" in errors) == (True, True)


def test_a_silent_program_is_named_with_the_hint_to_flush(unruly, monkeypatch, caplog):
    monkeypatch.setattr(programs, "SILENCE_SECONDS", 0.2)
    arena({"Lu": unruly("late"), "Cy": "random"}, SHORT, 2)
    assert (caplog.text.count("Lu has been silent"), "flush" in caplog.text) == (1, True)


NODE = """/home/bo/bot.js:3
  throw new RangeError("no such pawn");
  ^

\x1b[31mRangeError: no such pawn\x1b[39m
{frames}
Node.js v20.20.2
"""
GO = "panic: index out of range\n\ngoroutine 1 [running]:\n{frames}exit status 2\n"


@pytest.mark.parametrize(
    ("said", "error"),
    [
        (NODE.format(frames="\x1b[90m    at emit (node:events:1)\x1b[39m\n" * 30), "no such pawn"),
        (GO.format(frames="main.choose(...)\n\t/bot.go:9\n" * 30), "index out of range"),
        ("thread 'main' panicked at bot.rs:2:5:\nno pawn\nnote: run with a backtrace\n", "no pawn"),
        ("thinking\n" * 99 + "no pawn at bot.pl line 3.", "no pawn at"),
    ],
    ids=["node", "go", "rust", "perl"],
)
def test_the_error_of_a_crash_is_found_in_any_language(said, error):
    output = messages.ErrorOutput()
    for data in (said[:50].encode(), said[50:].encode(), b""):
        output.read(data)
    assert (error in output.last_error(), "\x1b" in output.last_error()) == (True, False)


@needs_node
def test_a_real_crash_of_node(tmp_path):
    script = 'require("readline").createInterface({input: process.stdin}).on("line", () => null.x)'
    bot = shell.command_line("node", written(tmp_path, {"bot.js": script}))
    with pytest.raises(AgentError, match="TypeError: Cannot read properties of null"):
        arena([f"exec:{bot}", "random"], SHORT, 2)


def test_its_end_is_noticed_though_a_child_of_its_own_talks_on(tmp_path):
    child = "import sys, time\nwhile True: print('tick', file=sys.stderr); time.sleep(0.001)"
    script = f"import subprocess, sys\nsubprocess.Popen([sys.executable, '-c', {child!r}])\n"
    bot = written(tmp_path, {"bot.py": script + "import time; time.sleep(0.3); sys.exit(3)"})
    with pytest.raises(AgentError, match="ended with status 3"):
        arena([program(bot), "random"], SHORT, 2, move_seconds=30)


def test_our_compiler_stops_a_programs_clock(tmp_path):
    script = """
    import json, sys, time
    from ludo_env.support.compile_time import compiling
    for number, line in enumerate(sys.stdin):
        with compiling(), compiling():
            time.sleep(1.5 if number == 3 else 0)
        print(json.loads(line)["legal"][0], flush=True)
    """
    bot = program(written(tmp_path, {"bot.py": script}))
    assert arena([bot, "random"], SHORT, 2, move_seconds=1)["games"] == 2


@needs_posix
def test_a_pause_of_ours_is_not_the_programs_timeout(unruly, tmp_path):
    bot = unruly("waits", style="bare")
    command = "-m", "ludo_cli", "arena", bot, "random", "--rules", SHORT, "--games=8", "--seed=3"
    with subprocess.Popen([sys.executable, *command, "--move-seconds=1"]) as process:
        wait_until((tmp_path / "waiting").exists)
        process.send_signal(signal.SIGSTOP)
        time.sleep(1.5)
        process.send_signal(signal.SIGCONT)
        time.sleep(0.1)  # the answer does not even lie in the pipe yet
        (tmp_path / "go").touch()
    assert process.returncode == 0


@pytest.mark.parametrize("workers", [long(1), 2])
def test_no_process_outlives_a_killed_arena(workers, unruly, tmp_path):
    bot = unruly("breeds", "always")
    command = "-m", "ludo_cli", "arena", bot, "random", f"--workers={workers}"
    notes = tmp_path / "bred"
    with subprocess.Popen([sys.executable, *command], stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: notes.exists() and notes.read_bytes().count(b"\n") == workers)
        family = [own.pid for own in psutil.Process(process.pid).children(recursive=True)]
        process.kill()
    wait_until(lambda: not survivors(tmp_path) and not any(map(is_running, family)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("exec:", "needs a command"), ("exec:nodee a", "nodee was not found"), ('exec:a "b', "split")],
)
def test_a_bad_command(text, cause):
    with pytest.raises(AgentError, match=cause):
        arena([text, "random"], on_fault="forfeit")


def test_a_process_that_we_cannot_start_is_no_fault_of_the_programs(unruly, monkeypatch):
    def refuse(*_, **__):
        raise BlockingIOError(11, "Resource temporarily unavailable")

    bot = load(unruly())
    monkeypatch.setattr(subprocess, "Popen", refuse)
    with pytest.raises(LudoError, match="cannot start a process for") as refusal:
        arena([bot, "random"], SHORT, 2, on_fault="forfeit")
    assert not isinstance(refusal.value, AgentError)


@pytest.mark.parametrize(
    "given", [{"on_fault": "skip"}, {"move_seconds": 0}, {"move_seconds": "1"}, {"workers": 0}]
)
def test_bad_options(given):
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
