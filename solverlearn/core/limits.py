"""The stated limits. Past one, the work is refused at once instead of exhausting memory."""

from solverlearn.core.errors import LimitError

CELLS = 200_000_000
COLUMNS = 200_000
LABELS = 200
DECOMPRESSED_BYTES = 1_000_000_000
PLA_INPUTS = 20
PLA_OUTPUTS = 1_000
PLA_CUBES = 200_000
PRIMES = 400_000
DECIMAL_EXPONENT = 300
DECIMAL_DIGITS = 100
LITERALS = 500_000
TABLE_BITS = 4_000_000_000
EXPANDED_FEATURES = 2_000_000
LP_CELLS = 100_000_000
ENCODING_LITERALS = 50_000_000
FORMULA_NESTING = 200
FORMULA_CHARACTERS = 5_000_000
MINTERM_LITERALS = 5_000_000
RATIO_DIGITS = 4_000
POSSIBLE_ROWS = 4_096
SHATTERED_POINTS = 16
PROOF_BYTES = 25_000_000
RESULT_BYTES = 300_000_000
SIZE_CAP = 10**18


def require(amount: int, limit: int, what: str, cure: str = "") -> None:
    """Refuse `amount` of `what` if it is over `limit`."""
    if amount > limit:
        shown = f"{amount:,}" if amount < 10**24 else "over 10^24"
        raise LimitError(f"{shown} {what} is past the limit of {limit:,}" + (f"; {cure}" if cure else ""))
