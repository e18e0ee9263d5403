"""What an experiment file may say: its sections, and the forms of their values."""
