"""What a number box reads from typed text, in a notebook and on the site. None is a refusal."""

from math import pi

TYPED_NUMBERS = {
    **dict.fromkeys(["100", " 1E2 ", "１００", "10²", "10^2", "10**2", "１０＾２", "4*25"], 100),
    **dict.fromkeys(["100,000", "100，000", "10⁵"], 1e5),
    **dict.fromkeys(["2π", "2pi", "2 * Pi", "2 π", "２×π"], 2 * pi),
    **dict.fromkeys(["0。001", "10⁻³", "1e−3"], 1e-3),
    "2×10⁴": 2e4,
    "π": pi,
    **dict.fromkeys(["", "ten", "6,283", "2²", "110^2", "-10^2", "2**3", "10^", "2*", "π2", "1 2"]),
}
