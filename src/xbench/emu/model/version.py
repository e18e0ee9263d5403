"""The timing model's version, which rows store as `device_version`."""

# Rows of two versions are never compared, so a change of any modelled time needs a new one, and nothing else does.
# tests/emu/model/corpus.py holds the emulator to this.
MODEL_VERSION = "model-3"
