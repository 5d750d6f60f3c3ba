"""Add features until a solution is verified, or until more features could not change a refusal."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from helpers.errors import AccuracyError
from helpers.language import say
from helpers.machine import EPS
from helpers.progress import progress
from helpers.rfm.pde.candidate import CandidateSolution, Violation
from helpers.rfm.pde.continuation import find_initial_iterate, is_defined_at_zero
from helpers.rfm.pde.coverage import find_point_without_equation
from helpers.rfm.pde.domains import format_point
from helpers.rfm.pde.problem import FEATURE_COUNTS, Field, Problem
from helpers.rfm.pde.uniqueness import (
    MAX_AMPLIFICATION_GROWTH,
    explain_missing_condition,
    explain_singular_linearisation,
    find_redundant_condition,
)
from helpers.rfm.solution import distance

MIN_CONCLUSIVE_FEATURES = 750  # with fewer, slow convergence proves nothing
SAFETY_FACTOR = 10  # on the assumption that the error is proportional to the residual
MIN_ERROR_ESTIMATE = 1e-13  # the rounding error in a sum of hundreds of features
NEGLIGIBLE_VIOLATION = 1e-7  # equations that agree this well, as single-precision data does, agree
NEGLIGIBLE_PEAK_VIOLATION = 1e-6  # the same, for the largest residual of a condition
ROUNDING_RESIDUAL = 20 * EPS  # relative to max |u|, in the rows that the solve minimises
UNRESOLVED_VIOLATION = 0.1  # data that varies faster than the features leaves a larger one
MAX_GROWTH_RATE = 2  # of an exponential that the features resolve, relative to their largest weight
# Reductions over two feature counts:
FAST_REDUCTION = 9  # less indicates a singularity or a contradiction
MIN_REDUCTION = 4 / 3  # less indicates that there is no convergence


class Refinement:
    """The candidate solutions of a problem, each with more features, and the tests on the last."""

    def __init__(self, problem: Problem, target_error: float, tolerance: float) -> None:
        self.problem, self.target_error, self.tolerance = problem, target_error, tolerance
        self.candidates: list[CandidateSolution] = []
        self.errors: list[float] = []  # their estimated relative errors
        self.violations: list[float] = []  # the sizes of their mean violations
        self.is_nonlinear = False

    def solve(self, guess: Field | None, verify: bool) -> Field:
        """Return the final candidate's solution. With `verify`, raise if it is not acceptable."""
        if not guess and not is_defined_at_zero(self.problem):
            guess = find_initial_iterate(self.problem)
        for feature_count in progress(FEATURE_COUNTS, "Adding features"):
            ansatz = self.problem.build_ansatz(feature_count)
            can_warm_start = self.is_nonlinear and self.last.is_approximate_solution
            initial_u = self.last.u if can_warm_start else guess or self.problem.build_ansatz(1)
            candidate = CandidateSolution(self.problem, ansatz, initial_u)
            self.is_nonlinear |= candidate.is_nonlinear
            if not guess and self.needs_guess(candidate):
                guess = find_initial_iterate(self.problem)
                candidate = CandidateSolution(self.problem, ansatz, guess)
            self.errors.append(self.estimate_error(candidate))
            self.violations.append(candidate.mean_violation.size)
            self.candidates.append(candidate)
            can_refuse = verify or candidate.weakest_mode.is_null
            if (
                (can_refuse and self.explain_ill_posedness())
                or self.is_finished()
                or self.is_futile()
            ):
                break
        if verify and (
            message := self.explain_singularity()
            or self.explain_ill_posedness()
            or self.explain_inaccuracy()
        ):
            raise AccuracyError(message)
        return replace(self.last.u, error_estimate=self.estimate_total_error(-1))

    @property
    def last(self) -> CandidateSolution:
        return self.candidates[-1]

    # These two depend only on the form of the equations, so each is computed once.
    @cached_property
    def missing_condition_message(self) -> str | None:
        if (point := find_point_without_equation(self.problem, self.last.u)) is not None:
            return say(
                "The solution is not unique, if there is one: no equation depends on u at X = {}. "
                "Add an Equation on that part of the domain.",
                format_point(point),
            )
        return explain_missing_condition(self.problem, self.last.u)

    @cached_property
    def redundant_condition(self) -> str | None:
        return find_redundant_condition(self.problem, self.last.u)

    def needs_guess(self, candidate: CandidateSolution) -> bool:
        """Return whether a better initial iterate could improve `candidate`."""
        if not self.is_nonlinear or candidate.is_approximate_solution:
            return False
        # If a condition is missing, the iteration moves among the solutions and never converges.
        return not (
            candidate.has_small_residual and explain_missing_condition(self.problem, candidate.u)
        )

    def estimate_error(self, candidate: CandidateSolution) -> float:
        """Estimate the relative error of a new candidate, from its residual and the last one."""
        if not self.candidates:
            return np.inf
        # The difference is about the error of the last candidate. That of `candidate` is smaller,
        # in proportion to its residual.
        residual = candidate.relative_residual
        reduction = min(1, SAFETY_FACTOR * residual / (self.last.relative_residual or 1))
        difference = distance(candidate.test_values, self.last.test_values)
        error_from_residual = max(SAFETY_FACTOR, candidate.weakest_mode.amplification) * residual
        return max(2 * reduction * difference, error_from_residual, MIN_ERROR_ESTIMATE)

    def estimate_total_error(self, index: int) -> float:
        """Return a candidate's error estimate, allowing for narrow data."""
        return float(max(self.errors[index], self.candidates[index].local_violation.size))

    def is_slow(self, history: list[float], reduction: float) -> bool:
        """Return whether `history` fell by less than `reduction`, with enough features to tell."""
        is_conclusive = len(self.last.u.c) >= MIN_CONCLUSIVE_FEATURES
        return is_conclusive and not history[-3] > reduction * history[-1]

    def is_consistent(self) -> bool:
        """Return whether the equations agree, to a negligible violation or to rounding error.

        Only the first candidate can show the latter: larger weights also shrink a contradiction.
        """
        return (
            self.violations[-1] <= NEGLIGIBLE_VIOLATION
            or self.candidates[0].relative_residual <= ROUNDING_RESIDUAL
        )

    def meets_target_violation(self) -> bool:
        """Return whether the equations agree, or none is redundant and they hold to the target."""
        return self.is_consistent() or (
            self.violations[-1] <= self.target_error and not self.redundant_condition
        )

    def is_stalled(self, reduction: float) -> bool:
        """Return whether the violation is too large, and fell by less than `reduction`."""
        return self.is_slow(self.violations, reduction) and not self.meets_target_violation()

    def find_persistent_violation(self) -> Violation | None:
        """Return the last candidate's violation if it is too large and has stopped falling."""
        last = self.last
        if self.is_stalled(MIN_REDUCTION):
            return last.mean_violation
        if len(last.u.c) < MIN_CONCLUSIVE_FEATURES:
            return None
        # Conditions that disagree where they meet leave a constant peak, but only a small mean.
        peak, previous_peak = last.local_violation, self.candidates[-2].local_violation
        size = peak.size * last.magnitude / (last.variation or 1)
        is_persistent = (
            self.problem.equations[peak.equation_index].place.side_count
            and size > max(self.violations[-1], self.target_error, NEGLIGIBLE_PEAK_VIOLATION)
            and previous_peak.size < np.sqrt(MIN_REDUCTION) * peak.size
        )
        return peak._replace(size=size) if is_persistent else None

    def resolves_natural_rates(self, feature_count: int) -> bool:
        """Return whether `feature_count` features resolve the equation's own waves and layers."""
        max_weight = self.problem.compute_max_weight(feature_count)
        return self.last.natural_wavenumber <= max_weight and (
            self.is_consistent() or self.last.growth_rate <= MAX_GROWTH_RATE * max_weight
        )

    def resolves_homogeneous_solutions(self) -> bool:
        """Return whether more features could not reveal a resonance, or an amplified residual."""
        previous, last = (candidate.weakest_mode for candidate in self.candidates[-2:])
        has_converged = last.amplification < MAX_AMPLIFICATION_GROWTH * previous.amplification
        return has_converged and self.resolves_natural_rates(len(self.last.u.c))

    def is_finished(self) -> bool:
        """Return whether the last candidate is acceptable, and meets the target or is stagnant."""
        is_stagnant = self.is_slow(self.errors, FAST_REDUCTION)
        bound = self.tolerance if is_stagnant else self.target_error
        return (
            self.errors[-1] <= bound
            and (self.meets_target_violation() or self.is_stalled(FAST_REDUCTION))
            and self.estimate_total_error(-1) <= bound
            and not self.explain_inaccuracy()
        )

    def is_futile(self) -> bool:
        """Return whether more features could not make a candidate acceptable."""
        if len(self.candidates) > 3 and not any(c.converged for c in self.candidates[-3:]):
            return True
        if not self.is_slow(self.violations, FAST_REDUCTION):
            return False
        error = self.estimate_total_error(-1)
        if error <= self.tolerance and self.find_persistent_violation():
            return True
        earlier, last = self.candidates[-3], self.last
        if not self.resolves_natural_rates(FEATURE_COUNTS[-1]):
            return True
        counts = np.array([len(earlier.u.c), len(last.u.c), FEATURE_COUNTS[-1]], float)
        ratio = min(1, error / self.estimate_total_error(-3))
        if last.local_violation.is_at_jump:
            counts = np.log(counts)  # the error falls as a power of the feature count
        elif self.violations[-1] > UNRESOLVED_VIOLATION and not self.is_nonlinear:
            return False  # it can fall suddenly, once the features resolve the data
        else:  # at best it falls exponentially, as fast as the residual does
            ratio = min(ratio, last.relative_residual / (earlier.relative_residual or 1))
        past_step, remaining_step = np.diff(counts)
        return not error * ratio ** (remaining_step / past_step) <= self.tolerance

    def explain_singularity(self) -> str | None:
        """Return a message if other solutions could branch off the last candidate, or else None."""
        if not self.last.is_approximate_solution:
            return None
        return explain_singular_linearisation(self.problem, self.last.u)

    def explain_ill_posedness(self) -> str | None:
        """Return a message if the problem is shown to have no solution or many, or else None."""
        if self.is_nonlinear and not self.last.has_small_residual:
            return None  # a linearisation about this candidate says nothing about the problem
        if self.missing_condition_message:
            return self.missing_condition_message
        if not self.last.converged:
            return None
        if (mode := self.last.weakest_mode).is_null:
            return say(
                "The solution is not unique, or too sensitive to compute: adding a function that "
                "is largest near X = {} changes the residuals by only {:.0e} of its size. Look for "
                "a resonance or for fast growth: change a coefficient, or use a smaller domain.",
                format_point(mode.peak),
                1 / mode.amplification,
            )
        if self.is_stalled(FAST_REDUCTION) and self.redundant_condition:
            return say(
                "There are too many conditions: u is determined without {}, and no function was "
                "found that satisfies them all. Remove or correct one.",
                self.redundant_condition,
            )
        return None

    def explain_inaccuracy(self) -> str | None:
        """Return the reason why the last candidate is not verified, or None if it is."""
        last = self.last
        if not last.converged:
            return say(
                "The Gauss–Newton iteration found no solution. There may be none. If there is one, "
                "give a guess that is closer to it."
            )
        prefix = say("With {:,} features,", len(last.u.c))
        if self.is_nonlinear and not last.is_approximate_solution:
            return say(
                "{} the Gauss–Newton iteration found no solution. {} The equations are nonlinear, "
                "so it may help to give a guess.",
                prefix,
                describe_violation(last.mean_violation),
            )
        if not (error := self.estimate_total_error(-1)) <= self.tolerance:
            is_local = last.local_violation.size > self.tolerance
            return say(
                "{} the estimated relative error is {:.0e}, above {:g}. {}",
                prefix,
                error,
                self.tolerance,
                describe_violation(last.local_violation if is_local else last.mean_violation),
            )
        if not self.resolves_homogeneous_solutions():
            return say(
                "{} the solution cannot be shown to be unique and stable: the equation allows "
                "waves or layers that the features do not resolve. Use a smaller domain.",
                prefix,
            )
        if violation := self.find_persistent_violation():
            return say(
                "{} the residual has stopped falling, at {:.0e} of the variation of u, so no "
                "solution is shown to exist. A solution that is not smooth, as at a corner, or "
                "errors in the data can have this effect too: then give a larger tol, above that "
                "size. {}",
                prefix,
                violation.size,
                describe_violation(violation),
            )
        return None


def describe_violation(violation: Violation) -> str:
    """Return the sentences of a message that locate `violation` and give the remedies."""
    return say(
        "The residual of equations[{}] is largest near X = {}. Check the data and the conditions "
        "there. If they are right, use a smaller domain or split it into patches.",
        violation.equation_index,
        format_point(violation.point),
    )
