"""An object with `respond` is an agent, and a failed request is never its move."""

import http.server
import json
import runpy
import sys
import threading
from pathlib import Path

import gymnasium
import pytest

from agents.chats import Chat, Down, Moody, listed_pawns
from helpers import ROOT, SHORT, first, long, nameless, timeless
from ludo_agents import arena, grade, load
from ludo_env import AgentError, describe_rules

pytestmark = pytest.mark.slow
FILE = Path(__file__).with_name("chats.py")


@pytest.mark.parametrize("chat", [Chat(), f"{FILE}:Chat"], ids=["object", "text"])
def test_it_plays_the_moves_that_it_names(chat):
    result = arena([chat, "heuristic"], SHORT, 10)
    assert nameless(result) == nameless(arena([first, "heuristic"], SHORT, 10))


def test_it_gets_many_prompts_at_once():
    arena([chat := Chat(), "random"], SHORT, 40)
    assert max(map(len, chat.calls)) >= 10


def test_as_an_opponent_it_gets_the_environments_prompts_about_real_choices():
    envs = gymnasium.make_vec("Ludo-v0", 16, rules="star", players=2, opponents=(chat := Chat()))
    envs.reset(seed=0)
    for _ in range(20):
        envs.step([0] * 16)
    assert max(map(len, chat.calls)) > 4
    assert min(len(listed_pawns(prompt)) for prompt in chat.prompts) == 2

    prompt, info = gymnasium.make("LudoText-v0", rules="star", opponents="random").reset(seed=0)
    load(chat).choose("star", [info["position"]], [info["die"]])
    assert chat.calls[-1] == [prompt]


def test_a_reply_without_a_legal_move_is_a_fault():
    entry = arena([Moody(), "random"], SHORT, 40, on_fault="random")["agents"][0]
    assert {kind for kind, count in entry["faults"].items() if count} == {"illegal", "unreadable"}
    assert entry["withdrawn"] is None
    with pytest.raises(AgentError, match=r"'Moody' (chose pawn 7|replied).*with a \d to play in"):
        arena([Moody(), "random"], SHORT, 40)


@pytest.mark.parametrize(
    ("chat", "on_fault"),
    [
        *((Down(), on_fault) for on_fault in ("raise", "random", "forfeit")),
        (f"{FILE}:Down", "random"),
        *(long(f"{FILE}:Down", on_fault) for on_fault in ("raise", "forfeit")),
    ],
    ids=lambda value: value[-7:] if isinstance(value, str) else "object",
)
def test_a_failed_request_stops_the_run(chat, on_fault):
    with pytest.raises(AgentError, match="the server is down"):
        grade(chat, "star", decisions=5, on_fault=on_fault)
    if not isinstance(chat, str):
        with pytest.raises(AgentError, match="the server is down"):
            arena([Chat(fails_after=60, error=OSError), "random"], SHORT, 40, on_fault=on_fault)


@pytest.mark.parametrize("replies", [None, "Pawn 0", ["Pawn 0"], [None] * 5, [0] * 5])
def test_anything_but_a_text_for_each_prompt_stops_it_too(replies):
    chat = Chat()
    chat.respond = lambda prompts: replies
    with pytest.raises(AgentError, match="must respond with a list of 5 texts"):
        grade(chat, "star", decisions=5, on_fault="random")


class Server(http.server.ThreadingHTTPServer):
    """It speaks OpenAI's protocol, and refuses each prompt so many times before it answers."""

    def __init__(self, refusals):
        super().__init__(("127.0.0.1", 0), Handler)
        self.refusals = refusals
        self.requests = []
        self.company = threading.Barrier(2, timeout=30)  # no request is answered alone


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        is_refused = self.server.requests.count(request) <= self.server.refusals
        if not is_refused:
            self.server.company.wait()
        message = {"content": Chat().reply_to(request["messages"][-1]["content"])}
        body = json.dumps({"choices": [{"message": message}]}).encode()
        self.send_response(503 if is_refused else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def served_exam(monkeypatch, capsys):
    """Run the example against a server. `.ci/long language` does so with a real model."""
    example = str(ROOT / "examples/language_model_server.py")
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)

    def run(server):
        url = f"http://127.0.0.1:{server.server_port}/v1"
        monkeypatch.setattr(sys, "argv", [example, "Chat", "--url", url, "--decisions", "8"])
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        with server:
            try:
                runpy.run_path(example, run_name="__main__")
            finally:
                server.shutdown()
        return capsys.readouterr().out

    return run


def test_the_servers_example_asks_side_by_side_and_tries_again(served_exam):
    server = Server(refusals=2)
    assert served_exam(server).strip() == grade(Chat(), "star", decisions=8).report()
    assert len(server.requests) == 3 * 8
    assert server.requests[0]["messages"][0] == {
        "role": "system",
        "content": describe_rules("star"),
    }


def test_the_servers_example_stops_if_the_server_stays_down(served_exam):
    with pytest.raises(SystemExit, match="503"):
        served_exam(Server(refusals=99))


def test_workers_and_a_time_limit_change_no_result():
    usual = timeless(grade(Moody(), "star", decisions=12, on_fault="random"))
    limited = grade(f"{FILE}:Moody", "star", decisions=12, on_fault="random", move_seconds=60)
    assert timeless(limited) | {"name": "Moody", "player": "Moody"} == usual
    assert timeless(grade(Moody(), "star", decisions=12, on_fault="random", workers=2)) == usual
