"""What a row says about the vector unit's work."""


def vector_counters(instructions: int) -> dict[str, int | str]:
    return {"vector": "sfpi", "vector_instructions": instructions} if instructions else {}
