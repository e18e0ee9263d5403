"""What a row says about the vector unit's work."""


def vector_counters(instructions: int, built_in_calls: int) -> dict[str, int | str]:
    """The built-in functions are more exact than the chip and only roughly timed, so a row must own up to them."""
    kinds = [kind for kind, count in (("builtin", built_in_calls), ("sfpi", instructions)) if count]
    return {"vector": "+".join(kinds), "vector_instructions": instructions} if kinds else {}
