"""Test whether the equations, linearised about a solution, determine it.

They do not if some function of size 1 changes no residual. `find_weakest_mode` finds the function
that comes closest, among the sums of one set of features. The other tests cover the functions that
those features cannot represent: short waves and thin layers. `coverage.py` finds holes and gaps.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from helpers.inputs import Array
from helpers.language import say
from helpers.rfm.pde.coverage import find_uncovered_hole_point, iter_widened_gaps
from helpers.rfm.pde.domains import format_point
from helpers.rfm.pde.gauss_newton import CallArrays, DiscreteResidual, Jacobian
from helpers.rfm.pde.problem import Field, Problem

MAX_AMPLIFICATION = 1e7  # the partial derivatives, with nine digits, cannot tell more from infinity
MAX_AMPLIFICATION_GROWTH = 1.5  # as features are added: that of a well-posed problem has a limit
MAX_BALANCED_ODE_GROWTH = 1.3  # in one coordinate, the amplification has less noise
ROUNDING_CHANGE = 1e-12  # in normalised rows, for a function of size 1
INVERSE_ITERATIONS = 2
TEST_FEATURE_COUNTS = (100, 225, 500)  # for the balanced equations
WAVENUMBER_POINT_COUNT = 100
LOWER_TERM_WEIGHT = 2**-0.5  # irrational, so that balancing does not create a resonance
WAVENUMBER_QUANTILE = 0.9  # not 1, since a coefficient can be singular at the boundary
PERTURBATIONS = (4e-4, 2.5e-5)  # relative, and both larger than the finite-difference step
MIN_DERIVATIVE_SIZE = 1e-3  # relative to u on the domain's scale: far above rounding error
SINGULARITY_POINT_COUNT = 500
MAX_SINGULAR_FRACTION = 1 / 50  # of the domain: the perturbations widen a singular point to this
MAX_PARTIAL_RATIO = 1.5  # between those perturbations, for a partial with a finite non-zero limit


class Mode(NamedTuple):
    """A function that changes the residuals little."""

    amplification: float  # its RMS value divided by the RMS change, both in the units of u
    peak: Array  # the point where it is largest
    is_null: bool  # whether the change is too small to tell from zero


def compute_row_weights(
    problem: Problem, residuals: list[DiscreteResidual], partials: CallArrays
) -> Array:
    """Return the weights of the norm that sums each residual's mean square, in the units of u."""
    row_sizes = [
        residual.compute_row_sizes(equation_partials, 1 / problem.half_widths)
        for residual, equation_partials in zip(residuals, partials, strict=True)
    ]
    return np.concatenate([1 / sizes / np.sqrt(len(sizes)) for sizes in row_sizes])


def find_weakest_mode(
    problem: Problem, residuals: list[DiscreteResidual], jacobian: Jacobian, test_matrix: Array
) -> Mode:
    """Return the function with the largest amplification, by inverse iteration.

    `test_matrix` holds the features at the problem's test points. Derivatives are measured on the
    scale of the domain, so the amplification has a limit as features are added, unless the
    problem is ill-posed.
    """
    values = np.random.default_rng(0).normal(size=len(test_matrix))
    for _ in range(INVERSE_ITERATIONS):
        c = jacobian.solve_normal_equations(values @ test_matrix)
        c /= np.linalg.norm(test_matrix @ c) / np.sqrt(len(values))
        values = test_matrix @ c
    change = jacobian.apply_to_values(jacobian.compute_values(c))
    amplification = 1 / np.linalg.norm(
        change * compute_row_weights(problem, residuals, jacobian.partials)
    )
    # In a derivative of high order, rounding error alone limits the amplification.
    is_rounding_error = abs(jacobian.inverse_row_norms * change).max() < ROUNDING_CHANGE
    is_null = is_rounding_error or not amplification < MAX_AMPLIFICATION
    return Mode(amplification, problem.test_points[abs(values).argmax()], is_null)


def select_axis_terms[T](terms: dict[tuple[int, ...], T], axis: int) -> list[tuple[int, ...]]:
    """Return the orders of the terms with no derivative along another axis, the highest first."""
    return sorted((orders for orders in terms if orders[axis] == sum(orders)), reverse=True)


def compute_natural_rates(
    residual: DiscreteResidual, partials: list[Array], half_widths: Array
) -> Array:
    """Return the largest |k| and |a| for which exp(ax + ikx) solves the homogeneous equation.

    Here x is any axis of a box scaled to ±1. A resonance has the wavenumber k, and a layer has the
    growth rate a.
    """
    coefficients = residual.collect_coefficients(partials, half_widths)
    rates = np.zeros(2)
    for axis in range(len(half_widths)):
        terms = select_axis_terms(coefficients, axis)
        if len(terms) < 2:
            continue
        degree = sum(terms[0])
        companions = np.zeros((len(residual.X), degree, degree), complex) + np.eye(degree, k=-1)
        for orders in terms[1:]:
            companions[:, sum(orders), -1] = -coefficients[orders] / coefficients[terms[0]]
        roots = np.linalg.eigvals(
            np.nan_to_num(companions[:WAVENUMBER_POINT_COUNT], posinf=0, neginf=0)
        )
        local_rates = np.abs([roots.imag, roots.real]).max(axis=2)
        rates = np.maximum(rates, np.quantile(local_rates, WAVENUMBER_QUANTILE, axis=1))
    return rates


def balance_partials(
    residual: DiscreteResidual, partials: list[Array], half_widths: Array
) -> list[Array]:
    """Scale the highest derivatives along the axes to one size, about that of the largest term."""
    coefficients = residual.collect_coefficients(partials, half_widths)
    sizes = {orders: np.median(abs(a[a != 0])) for orders, a in coefficients.items()}
    highest_terms = [
        orders
        for axis in range(len(half_widths))
        for orders in select_axis_terms(sizes, axis)[:1]
        if any(orders)
    ]
    balanced_size = max(
        (size * (1 if key in highest_terms else LOWER_TERM_WEIGHT) for key, size in sizes.items()),
        default=0,
    )
    return [
        partial * balanced_size / sizes[orders] if orders in highest_terms else partial
        for (_, orders), partial in zip(residual.calls, partials, strict=True)
    ]


def find_undetermined_point(
    problem: Problem, u: Field, feature_counts: Sequence[int]
) -> Array | None:
    """Return where the equations, linearised about `u`, lack a condition, or None if they do not.

    If a highest derivative has a small coefficient, as in heat flow over a short time, a missing
    condition affects only a layer that is too thin for the features. The conditions that an
    equation needs depend on that coefficient's sign, and not on its size. So this tests the
    balanced equations, whose layers are as wide as the domain.
    """
    max_growth = MAX_BALANCED_ODE_GROWTH if len(problem.centre) == 1 else MAX_AMPLIFICATION_GROWTH
    previous_amplification = 0.0
    for ansatz in map(problem.build_ansatz, feature_counts):
        residuals = problem.discretise(len(ansatz.c), u)
        partials = [residual.compute_partials(residual.initial_values) for residual in residuals]
        for i, equation in enumerate(problem.equations):
            if not equation.place.side_count:
                partials[i] = balance_partials(residuals[i], partials[i], problem.half_widths)
        matrices = [ansatz.evaluate_calls(residual.calls) for residual in residuals]
        # With these weights the mode is the weakest in the norm that measures it, so the
        # amplification also grows for a null function with a kink or an infinite slope.
        jacobian = Jacobian(partials, matrices, compute_row_weights(problem, residuals, partials))
        test_matrix = ansatz.evaluate_features(problem.test_points)
        mode = find_weakest_mode(problem, residuals, jacobian, test_matrix)
        if mode.is_null:
            break
        if mode.amplification < max_growth * previous_amplification:
            return None
        previous_amplification = mode.amplification
    return mode.peak


def find_redundant_condition(problem: Problem, u: Field) -> str | None:
    """Name the last condition, or side of one, that the equations do not need, or return None."""
    for index, equation in reversed(list(enumerate(problem.equations))):
        place = equation.place
        others = [*problem.equations[:index], *problem.equations[index + 1 :]]
        # An interior equation is a condition too, if the others cover its domain.
        domains = [other.place.domain for other in others if not other.place.side_count]
        if not place.side_count and not any(d.contains(place.points(100)).all() for d in domains):
            continue
        parts = place.parts or {"": place}
        for name in reversed(parts) if others else ():
            remainder = [replace(equation, place=parts[key]) for key in parts if key != name]
            reduced_problem = Problem(others + remainder, problem.seed)
            if not explain_missing_condition(reduced_problem, u, TEST_FEATURE_COUNTS[:2]):
                return say("equations[{}] on {}", index, name) if name else f"equations[{index}]"
    return None


def explain_missing_condition(
    problem: Problem, u: Field, feature_counts: Sequence[int] = TEST_FEATURE_COUNTS
) -> str | None:
    """Return a message if the equations, linearised about `u`, lack a condition, or else None."""
    if (point := find_uncovered_hole_point(problem, u)) is not None:
        return say(
            "The solution cannot be shown to be unique: the equation has too few conditions at "
            "X = {}. Add an Equation on that part of the boundary.",
            format_point(point),
        )
    if (point := find_undetermined_point(problem, u, feature_counts)) is not None:
        return say(
            "The solution is not unique, or not stable, if there is one: the conditions do not "
            "determine u, above all near X = {}. Check the equation's signs, "
            "that no boundary or initial condition is missing or on the wrong side, and that the "
            "equation is not at resonance.",
            format_point(point),
        )
    for point, widened_problem in iter_widened_gaps(problem, u):
        if find_undetermined_point(widened_problem, u, feature_counts) is not None:
            return say(
                "The solution cannot be shown to be unique: X = {} has fewer conditions than other "
                "points of that side or curve, and so few on all of it do not determine u. Add an "
                "Equation on that part of the boundary.",
                format_point(point),
            )
    return None


def explain_singular_linearisation(problem: Problem, u: Field) -> str | None:
    """Return a message if an interior equation has no regular linearisation about `u`, or None.

    The other tests rely on one. Without it, solutions can branch off `u`, as (x − a)² does off the
    solution 0 of u′ = 2√|u|.
    """
    magnitude = abs(u.evaluate_network(problem.test_points)).max() or 1
    for equation in problem.interior_equations:
        X = equation.place.domain.sample_uniformly(SINGULARITY_POINT_COUNT)
        residual = DiscreteResidual(equation.residual, X, u.evaluate_network)
        for cause, mask in find_singular_points(residual, magnitude, problem.half_widths).items():
            if mask.mean() > MAX_SINGULAR_FRACTION:
                return say(
                    "The solution cannot be shown to be unique: at the one that was found, {} "
                    "around X = {}. Other solutions can branch off such a solution. Change the "
                    "conditions, or give another guess.",
                    cause,
                    format_point(X[mask.argmax()]),
                )
    return None


def find_singular_points(
    residual: DiscreteResidual, magnitude: float, half_widths: Array
) -> dict[str, Array]:
    """Return masks, keyed by cause, of where the partials have no regular limit at the solution."""
    values = np.array(residual.initial_values)
    orders = np.array([orders for _, orders in residual.calls])
    min_sizes = MIN_DERIVATIVE_SIZE * magnitude / (half_widths**orders).prod(axis=1)
    sizes = np.maximum(abs(values).max(axis=1), min_sizes)

    def measure_partials(perturbation: float) -> Array:
        """Return the larger |partial| of both directions, so that a zero of one has no effect."""
        step = perturbation * sizes[:, None]
        return np.fmax(
            *(np.abs(residual.compute_partials(list(values + h))) for h in (step, -step))
        )

    far, near = map(measure_partials, PERTURBATIONS)
    total_orders = orders.sum(axis=1)
    weights = sizes * (total_orders == total_orders[far.any(axis=1)].max(initial=0))
    is_unbounded = (near > MAX_PARTIAL_RATIO * far).any(axis=0)
    is_degenerate = weights @ far > MAX_PARTIAL_RATIO * weights @ near
    return {
        say("a partial derivative of the residual is unbounded"): is_unbounded,
        say("the coefficient of the highest derivative vanishes"): is_degenerate,
    }
