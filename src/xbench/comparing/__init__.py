"""From what the user asked about stored rounds to a comparison, the gate, and the best points."""
