"""The chips that the emulator can be, and what things cost on them."""
