"""Scripts and stock ops on the user's own ttnn, over a card, a simulator or the emulator."""
