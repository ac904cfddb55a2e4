"""The words that records use."""

PASS, FAIL, DISAGREE, ERROR = "PASS", "FAIL", "DISAGREE", "ERROR"

CONTROL, CONTROL_DISSENT = "control", "control_dissent"
KILLED, SURVIVED, EQUIVALENT = "killed", "survived", "equivalent"
EXCLUDED, ERRED = "excluded", "error"

OK, UNSUPPORTED, FAILED, TIMED_OUT = "ok", "unsupported", "error", "timeout"

NOT_REACHED, WEAK_ASSERTION, TOO_FEW_SHOTS = "not_reached", "weak_assertion", "too_few_shots"
UNKNOWN = "unknown"


def listing(words: list[str] | tuple[str, ...], most: int = 4) -> str:
    """As in "a, b and c", or "a, b, c, d and 9 more"."""
    shown = [*words[:most], f"{len(words) - most} more"] if len(words) > most else list(words)
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)
