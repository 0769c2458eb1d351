"""Our Ludo as an OpenSpiel game, and OpenSpiel's MCTS bot as an agent in our arena.

Importing this file registers the game `python_ludo`. Each roll is a chance node, and so is the
roll-off. A roll without a legal move passes by itself. A player's actions are its pawns, 0-3.
"""

import argparse
import pickle
from dataclasses import replace
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.algorithms import mcts

import ludo_agents
from ludo_env import COLORS, Position, Rules
from ludo_env.batch import States

GAME_TYPE = pyspiel.GameType(
    short_name="python_ludo",
    long_name="Ludo",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.PERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=4,
    min_num_players=2,
    provides_information_state_string=False,
    provides_information_state_tensor=False,
    provides_observation_string=False,
    provides_observation_tensor=False,
    # OpenSpiel's own text for a game has "," and "=", so the rules have " " and ":" for those.
    parameter_specification={"rules": "classic", "players": 4},
)
MAX_MOVES = 10_000  # OpenSpiel wants a bound. Ludo has none, but random games stay below 2,000.


class LudoGame(pyspiel.Game):
    def __init__(self, parameters: dict[str, Any]) -> None:
        self.rules = Rules.parse(parameters["rules"].replace(":", "="))
        self.start = self.rules.start(parameters["players"])
        info = pyspiel.GameInfo(
            num_distinct_actions=4,
            max_chance_outcomes=6,
            num_players=parameters["players"],
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=MAX_MOVES,
        )
        super().__init__(GAME_TYPE, info, parameters)

    def __reduce__(self) -> tuple[Any, ...]:
        """OpenSpiel's own pickle of a game would skip `__init__`."""
        return LudoGame, (self.get_parameters(),)

    def new_initial_state(self) -> "LudoState":
        return LudoState(self, self.start, rolls_off=self.rules.roll_off)


class LudoState(pyspiel.State):
    """Player `i` has the `i`th seat in use."""

    def __init__(
        self, game: LudoGame, position: Position, die: int | None = None, rolls_off: bool = False
    ) -> None:
        super().__init__(game)
        self.rules = game.rules
        self.position = position
        self.die = die
        self.rolls_off = rolls_off

    def is_terminal(self) -> bool:
        return bool(self.position.winners)

    def current_player(self) -> int:
        if self.is_terminal():
            return pyspiel.PlayerId.TERMINAL
        return (
            self.position.seats.index(self.position.turn) if self.die else pyspiel.PlayerId.CHANCE
        )

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """A face less 1, or the player who wins the roll-off."""
        count = len(self.position.seats) if self.rolls_off else 6
        return [(outcome, 1 / count) for outcome in range(count)]

    def _legal_actions(self, player: int) -> list[int]:
        return list(self.rules.legal_moves(self.position, self.die))

    def _apply_action(self, action: int) -> None:
        if self.rolls_off:
            self.position = replace(self.position, turn=self.position.seats[action])
            self.rolls_off = False
        elif self.die:
            self.position = self.rules.play(self.position, self.die, action)
            self.die = None
        elif self.rules.legal_moves(self.position, action + 1):
            self.die = action + 1
        else:
            self.position = self.rules.play(self.position, action + 1, None)

    def _action_to_string(self, player: int, action: int) -> str:
        if player != pyspiel.PlayerId.CHANCE:
            return f"pawn {action}"
        return (
            f"{COLORS[self.position.seats[action]]} starts" if self.rolls_off else f"a {action + 1}"
        )

    def returns(self) -> list[float]:
        """Each winner gets 1, and the others share as much in losses."""
        seats = self.position.seats
        winners = self.position.winners
        loss = len(winners) / (len(seats) - len(winners))
        return [1.0 if seat in winners else -loss for seat in seats]

    def __str__(self) -> str:
        return "roll-off" if self.rolls_off else f"{self.position} die={self.die}"


pyspiel.register_game(GAME_TYPE, LudoGame)


def load_game(rules: Rules | str, players: int) -> LudoGame:
    text = str(rules).replace(",", " ").replace("=", ":")
    return pyspiel.load_game("python_ludo", {"rules": text, "players": players})


class Mcts:
    name = "OpenSpiel's MCTS"

    def __init__(self, simulations: int) -> None:
        self.simulations = simulations
        self.random = np.random.RandomState()

    def seed(self, number: int) -> None:
        self.random.seed(number % 2**32)

    def move(self, rules: Rules, position: Position, die: int) -> int:
        game = load_game(rules, len(position.seats))
        leaves = mcts.RandomRolloutEvaluator(random_state=self.random)
        bot = mcts.MCTSBot(game, 2, self.simulations, leaves, solve=False, random_state=self.random)
        return bot.step(LudoState(game, position, die))

    def moves(self, states: States) -> list[int]:
        """With this method, the object is an agent."""
        rows = enumerate(states.die.tolist())
        return [self.move(states.rules(row), states.position(row), die) for row, die in rows]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", type=Rules.parse, default="star,pawns=2")
    parser.add_argument("--simulations", type=int, default=30, help="for each of the bot's moves")
    parser.add_argument("--games", type=int, default=40, help="against random, in the arena")
    rules, simulations, games = vars(parser.parse_args()).values()
    for players in (4,) if rules.teams else (2, 3, 4):
        game = pickle.loads(pickle.dumps(load_game(rules, players)))  # as a worker would get it
        pyspiel.random_sim_test(game, num_sims=3, serialize=True, verbose=False)
    print("OpenSpiel's random simulation test passes.\n")
    print(ludo_agents.arena([Mcts(simulations), "random"], rules, games, luck=True).report())
