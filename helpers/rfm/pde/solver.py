"""`solve_pde`: check its arguments, and solve with the solver's features or the caller's.

`problem.py` discretises the equations, `candidate.py` solves them with one set of features, and
`refinement.py` adds features until it can accept a solution or refuse the problem.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from helpers.errors import AccuracyError
from helpers.inputs import as_count, as_real
from helpers.language import say
from helpers.rfm.features import RandomFeatures
from helpers.rfm.pde.candidate import CandidateSolution
from helpers.rfm.pde.problem import FEATURE_COUNTS, Equation, Field, Problem
from helpers.rfm.pde.refinement import Refinement
from helpers.rfm.solution import distance

DEFAULT_TARGET_ERROR = 1e-9  # the relative error at which the solver stops adding features
DEFAULT_TOLERANCE = 1e-3  # the largest relative error that it accepts


@np.errstate(all="ignore")  # the line search rejects a step that overflows
def solve_pde(
    equations: Sequence[Equation],
    *,
    tol: float | None = None,
    seed: int = 0,
    features: RandomFeatures | None = None,
    guess: Any = None,
    verify: bool = True,
) -> Field:
    """Find the function u that makes each equation's `residual` zero on its `place`.

    Parameters
    ----------
    equations : list of Equation
        The differential equation and all its conditions, linear or not.
    tol : float, optional
        The largest acceptable max |error| / max |u|. None aims for 1e-9, and accepts up to 1e-3.
    seed : int
        The seed of the random features and the collocation points.
    features : RandomFeatures, optional
        Return the solution with these. By default, the solver chooses their number and weights.
    guess : number, function of X, or earlier solution, optional
        The initial iterate for a nonlinear equation. The default is 0.
    verify : bool
        False returns the last solution however large its error. With `features`, it also skips
        the second solve, and the error estimate is NaN.

    Raises
    ------
    AccuracyError
        If the solution is not unique, the equations contradict each other, no solution is found,
        or the features cannot resolve it.
    """
    problem = Problem(equations, as_count(seed, "seed", minimum=0))
    tolerance = DEFAULT_TOLERANCE if tol is None else as_real(tol, "tol", minimum=1e-15)
    initial_u = None if guess is None else problem.convert_guess(guess)
    if features is None:
        target_error = DEFAULT_TARGET_ERROR if tol is None else tolerance
        return Refinement(problem, target_error, tolerance).solve(initial_u, verify)

    if not isinstance(features, RandomFeatures) or features.dim != len(problem.centre):
        raise TypeError(f"features must be RandomFeatures with dim={len(problem.centre)}")
    as_count(features.n_features, "the number of features", maximum=FEATURE_COUNTS[-1])
    ansatz = Field(features, 0 * problem.centre, problem.domains, np.zeros(features.n_features))
    candidate = CandidateSolution(problem, ansatz, initial_u or ansatz)
    if not verify:
        return candidate.u
    target_error = min(tolerance, DEFAULT_TARGET_ERROR)
    reference = Refinement(problem, target_error, tolerance).solve(initial_u, verify)
    difference = distance(candidate.test_values, reference.evaluate_network(problem.test_points))
    error = difference + reference.error_estimate
    if not error <= tolerance:
        raise AccuracyError(
            say(
                "With these features the relative error is about {:.0e}, above {:g}. Change them, "
                "or leave them out.",
                error,
                tolerance,
            )
        )
    return replace(candidate.u, error_estimate=error)
