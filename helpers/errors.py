"""The one exception that the course adds."""

from helpers.language import get_language, translate


class AccuracyError(ArithmeticError):
    """A solver cannot verify its answer. The message names the cause and the remedy."""

    def __str__(self) -> str:
        """Return the message in the kernel's language."""
        return translate(super().__str__(), get_language())
