"""Other packages at four players and random legal play. A move is a roll that had a legal move."""

import random
from typing import Any

import numpy as np


def maedn(observe: bool) -> int:
    import pyspiel

    state = pyspiel.load_game("maedn", {"players": 4}).new_initial_state()
    moves = 0
    while not state.is_terminal():
        state.apply_action(random.randrange(6))
        legal = state.legal_actions()
        if legal != [0]:  # 0 passes
            moves += 1
            if observe:
                state.observation_tensor()
        state.apply_action(random.choice(legal))
    return moves


def ludopy() -> int:
    from ludopy import Game

    game = Game()
    moves = 0
    won = False
    while not won:
        (_, legal, *_), _ = game.get_observation()
        moves += len(legal) > 0
        *_, won = game.answer_observation(random.choice(legal) if len(legal) else -1)
    return moves


def ludo_king() -> int:
    from ludo_engine import LudoGame, PlayerColor

    game = LudoGame(list(PlayerColor))
    moves = 0
    while not game.game_over:
        player = game.get_current_player()
        die = game.roll_dice()
        legal = game.get_valid_moves(player, die) if game.consecutive_sixes < 3 else []
        again = die == 6 and game.consecutive_sixes < 3
        if legal:
            moves += 1
            again = game.execute_move(player, random.choice(legal).token_id, die).extra_turn
        if not again:
            game.next_turn()
    return moves


def connect_four() -> Any:
    from pettingzoo.classic import connect_four_v3

    return connect_four_v3.env()


def pettingzoo_game(env: Any) -> int:
    """The same loop for their environment and for ours."""
    env.reset()
    moves = 0
    for _ in env.agent_iter():
        seen, _, terminated, truncated, _ = env.last()
        if terminated or truncated:
            env.step(None)
        else:
            env.step(random.choice(np.flatnonzero(seen["action_mask"]).tolist()))
            moves += 1
    return moves
