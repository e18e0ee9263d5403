"""From what the user asked about stored rounds to a comparison, and the gate."""
