"""Tabular Q-learning finds twenty-one's perfect strategy on the real ROM, and plots its progress.

It needs the gym extra and matplotlib.
"""

import gymnasium
import numpy as np
from matplotlib.figure import Figure

import rubberkey.gym  # noqa: F401

GAMES, DISCOUNT, RATE, WINDOW = 80, 0.95, 0.7, 10

# Level 3 plays perfectly, so only perfect play beats it.
env = gymnasium.make("Rubberkey/TwentyOne-v0", level=3, obs_type="cells")
values = np.ones((22, 3))  # by total and move; it starts out hopeful, and so tries each one
wins, known = [], []
# Only for the plot: the totals from which a win can be forced, and the move that does it.
perfect = {total: (20 - total) % 4 for total in range(21) if total % 4 != 1}

for game in range(GAMES):
    total, is_over = env.reset(seed=game)[1]["total"], False
    while not is_over:
        move = values[total].argmax()
        _, reward, terminated, truncated, info = env.step(move)
        future = 0 if terminated else DISCOUNT * values[info["total"]].max()
        values[total, move] += RATE * (reward + future - values[total, move])
        total, is_over = info["total"], terminated or truncated
    wins.append(reward > 0)
    known.append(np.mean([values[total].argmax() == move for total, move in perfect.items()]))

for total in perfect:
    print(f"at {total:2} add {values[total].argmax() + 1}")
print(f"it won {sum(wins[-WINDOW:])} of its last {WINDOW} games")

figure = Figure(figsize=(7, 3.5), layout="constrained")
axes = figure.subplots()
axes.plot(range(1, GAMES + 1), 100 * np.array(known), label="totals at which it knows the winning move")
recent = 100 * np.convolve(wins, np.ones(WINDOW) / WINDOW, "valid")
axes.plot(range(WINDOW, GAMES + 1), recent, label=f"wins in the last {WINDOW} games")
axes.set(title="Q-learning against twenty-one's perfect level", xlabel="games played", ylabel="%")
figure.legend(loc="outside lower center", ncols=2)
figure.savefig("twenty-one.png")
