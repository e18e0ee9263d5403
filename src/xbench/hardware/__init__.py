"""What a chip is and what runs on it. Nothing here needs a device."""
