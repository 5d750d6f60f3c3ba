"""A solver's refusal is in the kernel's language."""

import ast
import re
from pathlib import Path

import numpy as np
import pytest

import helpers
from helpers import (
    AccuracyError,
    Box,
    Equation,
    LinearODE,
    RandomFeatures,
    helmholtz,
    helmholtz_exact,
    solve_collocation,
    solve_pde,
    solve_rfm,
    solve_svd,
)
from helpers.language import use_language

ENGLISH_PHRASE = re.compile(r"[a-z]{2,} [a-z]{2,}")
INTERVAL = Box((0, 1))
DECAY = Equation(lambda u, X: u(X, (1,)) + u(X), INTERVAL.interior)
STEP_SOURCE = LinearODE(a0=1, g=lambda x: np.sign(x - 0.3))
REFUSALS = {
    "overflow": lambda: solve_svd([[1e-300]], [1e300], rcond=0.5),
    "closed form": lambda: helmholtz_exact(np.pi),
    "quoted refusal": lambda: solve_collocation(helmholtz(np.pi), RandomFeatures(20)),
    "jump": lambda: solve_collocation(STEP_SOURCE, RandomFeatures(20)),
    "few patches": lambda: solve_rfm(helmholtz(300), n_patches=2),
    "tolerance": lambda: solve_rfm(helmholtz(3000), tol=1e-15),
    "missing condition": lambda: solve_pde([DECAY]),
    "extra condition": lambda: solve_pde(
        [DECAY, Equation(lambda u, X: u(X) - 1, INTERVAL.boundary)]
    ),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_a_refusal_is_chinese_in_a_chinese_kernel(name):
    with use_language("zh"), pytest.raises(AccuracyError) as raised:
        REFUSALS[name]()
    assert ENGLISH_PHRASE.search(str(raised.value))
    with use_language("zh"):
        text = " ".join([str(raised.value), *getattr(raised.value, "__notes__", [])])
    assert not ENGLISH_PHRASE.search(text)


def test_no_refusal_is_a_literal_that_the_catalogue_would_miss():
    messages = [
        node.args[0]
        for path in Path(helpers.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "AccuracyError"
    ]
    literals = [node for node in messages if not isinstance(node, ast.Call | ast.Name)]
    assert messages and not list(map(ast.unparse, literals))
