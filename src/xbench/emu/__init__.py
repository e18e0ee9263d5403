"""The emulator as a Device. Its core is C++, in emulator/."""
