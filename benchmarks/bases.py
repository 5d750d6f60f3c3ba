"""Lesson 08's larger trial: random sines beside other bases with as many unknowns."""

from collections import defaultdict
from itertools import combinations_with_replacement, product
from math import comb

import numpy as np
from numpy.linalg import norm
from numpy.polynomial.chebyshev import chebvander
from scipy.stats import qmc

from benchmarks.measure import print_table

SEEDS = range(3)
VALIDATION_COUNT, TEST_COUNT = 300, 700
PENALTIES = (1e-14, 1e-11, 1e-8, 1e-6, 1e-4, 1e-3, 1e-2, 1e-1)  # relative to the largest σ
DECAY_RATES = (1, 0.7, 0.5, 0.35, 0.2, 0.1)  # of a polynomial's size, per degree
WEIGHT_SCALES = (0.5, 1, 2, 4, 8, 16)  # the root mean square length of the weight vectors
MAX_DEGREES = {2: 20, 3: 10, 5: 5, 10: 3, 20: 2}  # by dimension: 231 to 286 unknowns
SURFACES = {  # the curvature of a square in 20 dimensions, and the noise in its coordinates
    "A plane in 20 dimensions": (0, 0),
    "The same, with noise of 0.01": (0, 0.01),
    "A slightly curved surface": (1, 0),
    "A strongly curved surface": (3, 0),
}


def evaluate_targets(X):
    """Return nine functions as columns: radial, along one direction, separable and anisotropic."""
    dim = X.shape[1]
    direction = np.cos(2.4 * np.arange(dim) + 0.5)
    projection = X @ direction / norm(direction)
    radius, shifted_radius = norm(X, axis=1) / dim**0.5, norm(X - 0.2, axis=1) / dim**0.5
    columns = [
        np.exp(-3 * radius**2),
        radius,
        1 / (1 + 4 * shifted_radius**2),
        np.cos(6 * shifted_radius),
        np.sin(2 * projection + 1),
        np.tanh(2 * projection),
        np.prod(1 + np.sin(2 * X + 0.5) / dim**0.5, axis=1),
        np.sin(3 * X + 1).sum(axis=1),
        1 / (2 + X @ np.arange(1.0, dim + 1) ** -2),
    ]
    return np.transpose(columns)


def embed_points(square, curvature, noise, rng):
    """Map points of a square onto a surface in the cube of 20 dimensions."""
    X = square @ rng.normal(size=(2, 20)) / 2**0.5
    if curvature:
        X = np.sin(curvature * X + rng.uniform(-1, 1, 20))
    X += noise * rng.normal(size=X.shape)
    return 2 * (X - X.min(axis=0)) / np.ptp(X, axis=0) - 1


def build_polynomials(X, degrees):
    """Return products of Chebyshev polynomials, one for each row of `degrees`, at each scale."""
    factors = (
        chebvander(x, degrees.max())[:, each] for x, each in zip(X.T, degrees.T, strict=True)
    )
    A = np.prod(list(factors), axis=0)
    return [A * rate ** degrees.sum(axis=1) for rate in DECAY_RATES]


def build_sines(X, weights, phases):
    """Return the sines at each scale of `weights`."""
    unit_weights = weights / (weights**2).sum(axis=1).mean() ** 0.5
    return [np.sin(scale * X @ unit_weights.T + phases) for scale in WEIGHT_SCALES]


def find_shortest_vectors(dim, count):
    """Return the `count` shortest integer vectors, with only one of each pair ±v."""
    vectors = {(0,) * dim}
    steps = np.vstack([np.eye(dim, dtype=int), -np.eye(dim, dtype=int)])
    while True:
        neighbours = {tuple(row) for vector in vectors for row in vector + steps} - vectors
        shortest = min(np.dot(vector, vector) for vector in neighbours)
        vectors |= {vector for vector in neighbours if np.dot(vector, vector) == shortest}
        if len(vectors) >= 2 * count:
            halves = [vector for vector in vectors if vector >= (0,) * dim]
            return np.array(sorted(halves, key=lambda v: (np.dot(v, v), v))[:count])


def build_bases(X, unknown_count, rng):
    """Return each basis's matrices, one for each scale."""
    dim = X.shape[1]
    monomials = combinations_with_replacement(range(dim + 1), MAX_DEGREES[dim])
    total_degrees = np.array([np.bincount(each, minlength=dim + 1)[1:] for each in monomials])
    tensor_degrees = np.array(list(product(range(int(unknown_count ** (1 / dim))), repeat=dim)))
    uniform = rng.uniform(-1, 1, (unknown_count, dim + 1))
    sobol = 2 * qmc.Sobol(dim + 1, rng=rng).random(512)[:unknown_count] - 1
    # Each lattice vector gives a sine and a cosine, but the zero vector only a cosine.
    lattice = find_shortest_vectors(dim, unknown_count // 2 + 1).repeat(2, axis=0)
    lattice = lattice[1 : unknown_count + 1]
    return {
        "Random sines": build_sines(X, uniform[:, 1:], np.pi * uniform[:, 0]),
        "Polynomials": build_polynomials(X, total_degrees),
        "Tensor products": build_polynomials(X, tensor_degrees),
        "Sobol sines": build_sines(X, sobol[:, 1:], np.pi * sobol[:, 0]),
        "Evenly spaced sines": build_sines(X, lattice, np.resize([np.pi / 2, 0], unknown_count)),
    }


def compute_test_errors(matrices, Y):
    """Return each target's test error, at the scale and penalty that validation chooses."""
    training_count = len(Y) - VALIDATION_COUNT - TEST_COUNT
    residuals = []
    for A in matrices:
        U, sigma, Vt = np.linalg.svd(A[:training_count], full_matrices=False)
        held_out, projected = A[training_count:] @ Vt.T, U.T @ Y[:training_count]
        for penalty in PENALTIES:
            factors = sigma / (sigma**2 + (penalty * sigma[0]) ** 2)
            residuals.append((held_out * factors) @ projected - Y[training_count:])
    validation, test = np.split(np.array(residuals), [VALIDATION_COUNT], axis=1)
    best_indices = norm(validation, axis=1).argmin(axis=0)
    return norm(test, axis=1)[best_indices, np.arange(Y.shape[1])]


def compare_bases(dim, surface=None):
    """Return, for each other basis, the least and most digits that random sines gain on it."""
    unknown_count = comb(dim + MAX_DEGREES[dim], dim)
    point_count = 3 * unknown_count + VALIDATION_COUNT + TEST_COUNT
    errors = defaultdict(list)
    for rng in map(np.random.default_rng, SEEDS):
        points = rng.uniform(-1, 1, (point_count, 2 if surface else dim))
        X = embed_points(points, *surface, rng) if surface else points
        for name, matrices in build_bases(X, unknown_count, rng).items():
            errors[name].append(compute_test_errors(matrices, evaluate_targets(points)))
    logarithms = {name: np.log10(np.median(each, axis=0)) for name, each in errors.items()}
    ours = logarithms.pop("Random sines")
    gains = {name: theirs - ours for name, theirs in logarithms.items()}
    return {name: f"{gain.min():.1f} to {gain.max():.1f}" for name, gain in gains.items()}


def run() -> None:
    results = {f"A cube of {dim} dimensions": compare_bases(dim) for dim in MAX_DEGREES}
    results |= {name: compare_bases(20, surface) for name, surface in SURFACES.items()}
    header = ["Points", *next(iter(results.values()))]
    rows = [[name, *gains.values()] for name, gains in results.items()]
    print_table("Digits that random sines gain on other bases", header, rows)
