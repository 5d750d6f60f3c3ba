"""The initial mesh. A mesh is two arrays, `left` and `width`, with an entry for each patch.

Locally, the two free waves (the solutions with g = 0) are exp(λx), for the roots λ of
a2 λ² + a1 λ + a0 = 0. These roots are the `rates`: Im λ is a wavenumber, and Re λ a growth rate.
"""

import numpy as np
from numpy.typing import ArrayLike

from helpers.inputs import Array, as_array
from helpers.language import get_language, say, translate
from helpers.machine import EPS
from helpers.rfm.adaptive.basis import T_COARSE, T_UNIFORM
from helpers.rfm.ode import LinearODE, free_wave_rates

MAX_PATCHES = 200_000
MAX_MESH_PASSES = 20  # near an infinite coefficient, the splitting criteria may never be met
SPLIT_FACTOR = 4  # subpatches of a split patch, when the number that it needs is unknown
MIN_RELATIVE_WIDTH = 1e-40  # of the interval: small enough for a source as singular as 1/√x at 0
MIN_WIDTH_IN_ULPS = 64  # the points of a narrower patch would not be distinct floats
# Edges inside a boundary layer exp(−rate·s), as values of rate·s. Past the last, it is below 1e-15.
LAYER_EDGES = np.array([4.0, 10, 20, 36])
MAX_LAYER_FRACTION = 0.8  # of the end patch: a later edge would leave a needlessly narrow patch
MAX_RESOLVED_DECAY = 8  # a patch resolves a layer if rate × width is at most this


class PatchLimitError(ValueError):
    """The initial mesh would have more than MAX_PATCHES patches."""


def build_uniform_mesh(
    problem: LinearODE, patch_count: int, breakpoints: ArrayLike
) -> tuple[Array, Array]:
    """Return a mesh of about `patch_count` patches, with an edge at each breakpoint."""
    start, end = problem.interval
    edges = np.unique(np.append(as_array(breakpoints, "breakpoints"), problem.interval))
    if edges.dtype.kind == "c" or edges[0] < start or edges[-1] > end:
        raise ValueError(f"breakpoints must be real and inside the interval {problem.interval}")
    width = edges[1:] - edges[:-1]
    return split_patches(edges[:-1], width, np.ceil(patch_count * (width / (end - start))))


def adapt_mesh_to_equation(
    problem: LinearODE, left: Array, width: Array, max_phase: float
) -> tuple[Array, Array]:
    """Refine a mesh a priori: from g and the coefficients alone, before anything is solved.

    A patch is split if its phase exceeds `max_phase`, or if it could miss a jump or a spike.
    """
    scans = problem.scan_terms().values()
    for _ in range(MAX_MESH_PASSES):
        rates = free_wave_rates(*problem.operator(map_to_patches(left, width, T_COARSE)))
        rates = rates.reshape(2, -1, len(T_COARSE) if rates.ndim > 1 else 1)  # [wave, patch, point]
        split_counts = np.maximum(np.ceil(estimate_phase(problem, rates, width) / max_phase), 1)
        for points, spacing in scans:
            # The residual must be checked at least as finely as the scan that detected the point.
            indices = np.searchsorted(left[1:], points[:, 0], side="right")
            is_coarse = width[indices] > len(T_UNIFORM) * problem.length * spacing
            indices = indices[is_coarse & can_split(problem, left, width)[indices]]
            split_counts[indices] = np.maximum(split_counts[indices], SPLIT_FACTOR)
        if split_counts.max() == 1:
            return split_boundary_layers(problem, left, width, rates.real)
        patch_count = split_counts.sum()
        if not patch_count <= MAX_PATCHES:
            message = say(
                "problem needs {:.3g} patches, and the limit is {:,}: with sin features, "
                "k × length up to 2,800,000. Use a smaller k or a shorter interval.",
                patch_count,
                MAX_PATCHES,
            )
            raise PatchLimitError(translate(message, get_language()))
        left, width = split_patches(left, width, split_counts)
    return left, width


def split_boundary_layers(
    problem: LinearODE, left: Array, width: Array, growth_rates: Array
) -> tuple[Array, Array]:
    """Grade each end patch in which a free wave decays inward too fast to be resolved.

    Refinement would find such a layer too, but with a pass for each factor of SPLIT_FACTOR.
    """
    for index, direction in (-1, -1), (0, 1):
        decay_rate = (-direction * growth_rates[:, index]).max(axis=0).min()
        if decay_rate * width[index] > MAX_RESOLVED_DECAY:
            distances = LAYER_EDGES / decay_rate
            edges = problem.interval[index] + direction * distances
            is_inside = distances < MAX_LAYER_FRACTION * width[index]
            edges = edges[is_inside & can_split(problem, edges, distances[0])]
            left, width = insert_edges(left, width, index % len(left), np.sort(edges))
    return left, width


def insert_edges(left: Array, width: Array, index: int, edges: Array) -> tuple[Array, Array]:
    """Return the mesh in which patch `index` is split at the increasing points `edges`."""
    new_widths = np.diff([left[index], *edges, left[index] + width[index]])
    return (
        np.concatenate([left[: index + 1], edges, left[index + 1 :]]),
        np.concatenate([width[:index], new_widths, width[index + 1 :]]),
    )


def estimate_phase(problem: LinearODE, rates: Array, width: Array) -> Array:
    """Return the phase of a free wave, in radians, that each patch has to resolve.

    Growth by a factor e counts as three radians, since it costs digits. It counts only where u
    has to grow: away from two conditions at one end, or where both waves grow in one direction.
    A wave that decays away from its condition only makes a thin layer, which needs few patches.
    """
    rms_wavenumber = np.sqrt((rates.imag**2).max(axis=0).mean(axis=1))
    if direction := problem.marching_direction():
        growth_rate = (direction * rates.real).max(axis=0)
    else:
        growth_rate = np.maximum(rates.real.min(axis=0), -rates.real.max(axis=0))
    return (rms_wavenumber + 3 * growth_rate.clip(min=0).mean(axis=1)) * width


def can_split(problem: LinearODE, left: Array, width: Array) -> Array:
    """Return a mask of the patches that are wide enough to be split."""
    return width > MIN_WIDTH_IN_ULPS * EPS * abs(left) + MIN_RELATIVE_WIDTH * problem.length


def split_patches(left: Array, width: Array, split_counts: Array) -> tuple[Array, Array]:
    """Return the mesh in which patch i is split into `split_counts[i]` equal subpatches."""
    split_counts = split_counts.astype(int)
    first_indices = split_counts.cumsum() - split_counts
    index_in_parent = np.arange(split_counts.sum()) - first_indices.repeat(split_counts)
    width = (width / split_counts).repeat(split_counts)
    return left.repeat(split_counts) + index_in_parent * width, width


def map_to_patches(left: Array, width: Array, t: Array) -> Array:
    """Return x at the local coordinates `t`, indexed [patch, point].

    x stays strictly inside its patch, since g or a coefficient may jump at an edge.
    """
    left, width = left[:, None], width[:, None]
    margin = np.minimum(2 * np.spacing(abs(left) + width), width / SPLIT_FACTOR)
    return left + np.minimum(np.maximum(width * ((t + 1) / 2), margin), width - margin)
