"""What a point depends on: finding it, learning it as it is read, and bringing it back."""
