"""`solve_rfm`: the two steps of lesson 08, adaptive refinement, and a second solve as a check.

The stages, in order:

    basis.py            the features and points that all patches share
    mesh.py             the initial mesh, for waves, layers, and the spikes that ../scan.py finds
    local_solve.py      step 1: least squares on each patch
    continuity.py       step 2: the banded system that joins the patches
    refinement.py       the loop that splits patches with a large residual
    error_estimate.py   the second solve
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from helpers.errors import AccuracyError
from helpers.inputs import Array, as_choice, as_count, as_real
from helpers.language import get_language, say, translate
from helpers.machine import one_thread
from helpers.rfm.adaptive.basis import ACTIVATION_SETTINGS, N_FEATURES, T_COARSE, Basis, get_basis
from helpers.rfm.adaptive.error_estimate import ErrorEstimate, estimate_error
from helpers.rfm.adaptive.local_solve import solve_patches
from helpers.rfm.adaptive.mesh import (
    MAX_PATCHES,
    SPLIT_FACTOR,
    adapt_mesh_to_equation,
    build_uniform_mesh,
    can_split,
    map_to_patches,
)
from helpers.rfm.adaptive.refinement import MeshSolution, assemble_solution, refine_solution
from helpers.rfm.ode import NOT_UNIQUE, LinearODE, as_problem
from helpers.rfm.solution import Solution, distance

MIN_PATCHES = 16  # a few extra patches cost almost nothing, and often save a refinement pass
DEFAULT_TOLERANCE = 1e-6  # on the relative error
# Bounds on one patch's contribution to the error, keyed by the least `tol` that uses each.
# They are far below `tol`, since the patches' errors accumulate. Rounding allows none below 1e-14.
PATCH_TOLERANCES = {1e-6: 1e-9, 1e-8: 1e-11, 0: 1e-14}


@dataclass(eq=False, repr=False)
class PatchSolution(Solution):
    """A solution on patches. `error_estimate` estimates max |error| / max |u|."""

    basis: Basis
    edges: Array
    widths: Array
    coefficients: Array
    error_estimate: float
    # Chebyshev coefficients, indexed [degree, patch], for each derivative evaluated so far.
    series_cache: dict[int, Array] = field(default_factory=dict)

    @property
    def n_patches(self) -> int:
        return len(self.coefficients)

    @property
    def n_features(self) -> int:
        return self.n_patches * N_FEATURES

    def evaluate(self, x: Array, derivative: int) -> Array:
        if derivative not in self.series_cache:
            basis_series = self.basis.chebyshev_coefficients[derivative]
            self.series_cache[derivative] = basis_series @ self.coefficients.T
        patch_indices = np.searchsorted(self.edges[1:-1], x, side="right")
        dt_dx = 2 / self.widths[patch_indices]
        t = (x - self.edges[patch_indices]) * dt_dx - 1
        values = evaluate_chebyshev_series(self.series_cache[derivative], patch_indices, t)
        return values * dt_dx**derivative

    def __repr__(self) -> str:
        text = say(
            "<solution on {}: {:,} patches, {:,} features, estimated relative error {:.0e}>",
            self.interval,
            self.n_patches,
            self.n_features,
            self.error_estimate,
        )
        return translate(text, get_language())


def evaluate_chebyshev_series(a: Array, patch_indices: Array, t: Array) -> Array:
    """Return Σ aₙ Tₙ(t), where point i takes its aₙ from column `patch_indices[i]` of `a`.

    The Chebyshev polynomials are T₀ = 1, T₁ = t and Tₙ₊₁ = 2t Tₙ − Tₙ₋₁. So the sum follows from
    Clenshaw's recurrence bₙ = aₙ + 2t bₙ₊₁ − bₙ₊₂, which starts at the highest degree.
    """
    twice_t, b1, b2 = 2 * t, np.zeros_like(t), np.zeros_like(t)
    for row in a[:0:-1]:
        b0 = row.take(patch_indices)
        b0 -= b2
        b0 += twice_t * b1
        b1, b2 = b0, b1
    return a[0].take(patch_indices) + t * b1 - b2


@np.errstate(all="ignore")  # `find_accuracy_error` reports any overflow
def solve_rfm(
    problem: LinearODE,
    *,
    tol: float | None = None,
    seed: int = 0,
    activation: str = "sin",
    n_patches: int | None = None,
    breakpoints: ArrayLike = (),
    verify: bool = True,
) -> PatchSolution:
    """Solve a differential equation with random features on patches.

    Parameters
    ----------
    problem : LinearODE
    tol : float, optional
        The largest acceptable max |error| / max |u|. None refines to rounding level, and accepts
        up to 1e-6.
    seed : int
        The seed of the random features.
    activation : {"sin", "tanh", "sigmoid"}
        "tanh" takes w and b from the notes' U[−1, 1], in each patch's local coordinate.
    n_patches : int, optional
        Return the solution on this many equal patches. A refined solution gives its error estimate.
    breakpoints : sequence of float
        Points that must be patch edges. A spike in g or a coefficient that is narrower than
        1/100,000 of the interval is sure to be detected only if a breakpoint lies inside it.
    verify : bool
        False returns the solution however large its estimated error.

    Raises
    ------
    AccuracyError
        At resonance, without a unique solution, or if the error estimate exceeds `tol`.
    ValueError
        If the waves need more than 200,000 patches.
    """
    problem = as_problem(problem)
    activation = as_choice(activation, "activation", ACTIVATION_SETTINGS)
    seed = as_count(seed, "seed", minimum=0)
    basis = get_basis(activation, seed)
    tolerance = DEFAULT_TOLERANCE if tol is None else as_real(tol, "tol", minimum=1e-15)
    patch_count = MIN_PATCHES
    if n_patches is not None:
        patch_count = as_count(n_patches, "n_patches", maximum=MAX_PATCHES)

    uniform_mesh = build_uniform_mesh(problem, patch_count, breakpoints)
    mesh = adapt_mesh_to_equation(problem, *uniform_mesh, basis.max_phase)
    # A failure is retried with each smaller bound, so a looser tol tries those of a tighter one.
    target_error = tolerance if tol is not None and n_patches is None else 0
    patch_tolerances = [bound for key, bound in PATCH_TOLERANCES.items() if key <= target_error]
    for patch_tolerance in patch_tolerances:
        with one_thread():  # on a busy computer, waiting for a second thread costs ten times more
            refined = refine_solution(problem, basis, *mesh, patch_tolerance)
            estimate = estimate_error(problem, refined, basis, get_basis(activation, seed + 1))
        error = find_accuracy_error(problem, refined, estimate, tolerance, patch_tolerance)
        if error is None:
            break
    if verify and error:
        raise error
    u = build_patch_solution(problem, basis, refined, estimate.relative_error)
    if n_patches is None:
        return u

    # The uniform mesh may not resolve the problem, so its error is measured against the refined u.
    local_solutions = solve_patches(problem, basis, *uniform_mesh)
    uniform = assemble_solution(problem, basis, *uniform_mesh, local_solutions)
    uniform_u = build_patch_solution(problem, basis, uniform, u.error_estimate)
    x = np.append(
        map_to_patches(*uniform_mesh, T_COARSE), map_to_patches(u.edges[:-1], u.widths, T_COARSE)
    )
    uniform_u.error_estimate += distance(u(x), uniform_u(x))
    if verify and not uniform_u.error_estimate <= tolerance:
        raise AccuracyError(
            say(
                "The relative error on these patches is {:.1e}, above {:g}. {}Raise n_patches, or "
                "leave it out.",
                uniform_u.error_estimate,
                tolerance,
                problem.describe_nonsmooth_terms(uniform_u),
            )
        )
    return uniform_u


def build_patch_solution(
    problem: LinearODE, basis: Basis, solution: MeshSolution, error_estimate: float
) -> PatchSolution:
    """Return `solution` as a callable function of x."""
    edges = np.append(solution.left, problem.interval[1])
    coefficients = solution.coefficients[:, 0].copy()  # a view would keep the probe in memory
    return PatchSolution(
        problem.interval, basis, edges, solution.width, coefficients, error_estimate
    )


def find_accuracy_error(
    problem: LinearODE,
    solution: MeshSolution,
    estimate: ErrorEstimate,
    tolerance: float,
    patch_tolerance: float,
) -> AccuracyError | None:
    """Return None if the two solves agree, or an error that states only what was measured."""
    if not np.isfinite(solution.coefficients[:, 0]).all():
        return AccuracyError(
            say("The computed solution overflows. Rescale the problem, or use a shorter interval.")
        )
    if estimate.is_resonant:
        return AccuracyError(NOT_UNIQUE)
    if not estimate.relative_error <= tolerance:
        error = AccuracyError(
            say(
                "The estimated relative error is {:.1e}, above {:g}. {}",
                estimate.relative_error,
                tolerance,
                diagnose_failure(problem, solution, patch_tolerance),
            )
        )
        # A note is not part of str(error), which solvers without `tol` quote.
        error.add_note(translate(say("A larger tol accepts a larger error."), get_language()))
        return error
    for x, slope_change in estimate.slope_changes.items():
        if slope_change > max(tolerance, DEFAULT_TOLERANCE):
            return AccuracyError(
                say(
                    "No solution was found that meets the condition at x = {:g}: the slope there "
                    "changes whenever the patches are halved. Check that the equation allows it.",
                    x,
                )
            )
    return None


def diagnose_failure(problem: LinearODE, solution: MeshSolution, patch_tolerance: float) -> str:
    """Return a message that locates the large residuals, or else says that there are none."""
    left, width = solution.left, solution.width
    is_failed = solution.find_failed_patches(patch_tolerance)
    worst_index = solution.error_indicator.argmax()
    x = round(left[worst_index], 9) + 0  # so that −1e-40 is shown as 0
    if is_failed[worst_index] and not can_split(problem, left, width)[worst_index]:
        return say(
            "The equation is not met near x = {:g}, even on a patch of width {:.0e}. Check the "
            "coefficients, g and any condition there.",
            x,
            width[worst_index],
        )
    if failed_count := is_failed.sum():
        reason = say("splitting did not help")
        if len(left) + (SPLIT_FACTOR - 1) * failed_count > MAX_PATCHES:
            reason = say("the limit is {:,}", MAX_PATCHES)
        return say(
            "The equation is not met on {:,} of {:,} patches, and {}. The residual matters most "
            "near x = {:g}. Give smoother functions, or a shorter interval.",
            failed_count,
            len(left),
            reason,
            x,
        )
    return say(
        "Every patch passes its own check, so this problem magnifies rounding errors or small "
        "residuals that much. Change the problem."
    )
