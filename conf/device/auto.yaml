# ttnn if this machine has a Tenstorrent card, else emu. It takes the keys of both.
kind: auto
