import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from worlds import InputError, load_world, solve
from worlds.gym import WorldEnv, from_gymnasium


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "name", ["corridor:3,noise=4,slip=0.2,reward_noise=0.1", "maze4", "multiplexer:135", "example:bridge"]
)
def test_worlds_pass_gymnasiums_checks(name):
    check_env(gymnasium.make("xcsw/World-v0", world=name).unwrapped)


def test_optimal_play_earns_the_exact_payoff():
    env = WorldEnv("example:bridge,slip=0.3,reward_noise=0.2,noise=1")
    payoffs, returns, noise = solve(env.world, 0.9).payoffs, [], set()
    env.reset(seed=0)
    for _ in range(3000):
        (observation, info), total, weight, ended = env.reset(), 0, 1, False
        noise.add(observation[-1])
        while not ended:
            observation, reward, ended, _, info = env.step(payoffs[env.world.index[info["state"]]].argmax())
            total, weight = total + weight * reward, weight * 0.9
        returns.append(total)
    assert np.mean(returns) == pytest.approx(payoffs[0].max(), abs=4 * np.std(returns) / 3000**0.5)
    assert noise == {0, 1}


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("FrozenLake-v1", {}),
        ("FrozenLake8x8-v1", {}),
        ("CliffWalking-v1", {}),
        ("CliffWalking-v1", {"is_slippery": True}),
        ("Taxi-v4", {}),
    ],
)
def test_imported_worlds_match_value_iteration(name, arguments):
    env = gymnasium.make(name, **arguments)
    rows = [(s, a, *outcome) for s, moves in env.unwrapped.P.items() for a in moves for outcome in moves[a]]
    state, action, chance, target, reward, ends = map(np.array, zip(*rows, strict=True))
    payoffs = np.zeros((env.observation_space.n, env.action_space.n))
    for _ in range(400):
        backed_up, payoffs = (
            chance * (reward + 0.9 * ~ends * payoffs.max(axis=1)[target]),
            np.zeros_like(payoffs),
        )
        np.add.at(payoffs, (state, action), backed_up)
    world = from_gymnasium(env)
    acting = np.flatnonzero(~world.dynamics.terminal)
    solution = solve(world, 0.9)
    np.testing.assert_allclose(solution.payoffs[acting], payoffs[acting], rtol=1e-9, atol=1e-12)
    assert (
        solution.optimal[acting] == np.isclose(payoffs, payoffs.max(axis=1, keepdims=True), 1e-9, 0)[acting]
    ).all()
    assert world.dynamics.starts.tolist() == np.flatnonzero(env.unwrapped.initial_state_distrib).tolist()


def test_a_name_takes_the_environments_arguments_and_any_worlds_options():
    world = load_world("gym:FrozenLake-v1,is_slippery=False,map_name=8x8,noise=2")
    assert (solve(world, 0.9).optimal_steps, world.bits) == (14, 8)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("this:FrozenLake-v1", "no environment"),
        ("FrozenLake", "Did you mean"),
        ("CartPole-v1", "no transition table"),
        ("FrozenLake-v1,map_name=x", "cannot make"),
    ],
)
def test_bad_names_import_nothing(name, words):
    with pytest.raises(InputError, match=words):
        load_world(f"gym:{name}")
    assert "this" not in sys.modules
