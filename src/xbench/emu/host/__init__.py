"""What real ttnn needs to drive the emulator, in place of a card, its firmware and its compiler."""
