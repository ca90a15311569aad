"""Independent answers for the stability tests: the definitions, written out plainly."""

from fractions import Fraction

import numpy as np


def margin(gamma, mu, beta):
    if gamma >= mu:
        return 1 - gamma / 2 - (1 - beta) * (gamma - mu) / beta
    return 1 - gamma / 2 - (1 - beta) * (mu - gamma) / (2 - beta)


def condition_9(gamma, mu, beta, xi, lam):
    """The poster's (9) and (10), with c7 = −∞ at β = 1."""
    c5 = gamma**2 + xi * (gamma - mu) ** 2 - (1 + lam) * gamma
    c6 = 2 * (xi * (gamma - mu) + gamma)
    return c5 < 0 and (beta == 1 or xi - xi / (1 - beta) ** 2 - c6**2 / (4 * c5) <= 0)


def spectral_radius(gamma, mu, beta, least=0.0, points=2001):
    """The largest spectral radius of the map of (y, z), over δ on the circle on [least, 1]."""
    delta = (1 + least) / 2 + (1 - least) / 2 * np.exp(1j * np.linspace(0, np.pi, points))
    maps = [
        [(1 - mu * delta) * (1 - beta), (1 - mu * delta) * beta],
        [-gamma * delta * (1 - beta), 1 - gamma * delta * beta],
    ]
    return abs(np.linalg.eigvals(np.transpose(maps, (2, 0, 1)))).max()


def as_written(number):
    return Fraction(repr(float(number)))


def random_gains(count, seed):
    """γ, μ and β, about half of them stable, with the special cases mixed in."""
    rng = np.random.default_rng(seed)
    gamma = 10 ** rng.uniform(-1.5, 0.6, count)
    mu = np.choose(rng.integers(5, size=count).clip(max=2), [0, gamma, rng.uniform(0, 2.5, count)])
    beta = np.where(rng.random(count) < 0.1, 1, 10 ** rng.uniform(-1.5, 0, count))
    return gamma, mu, beta
