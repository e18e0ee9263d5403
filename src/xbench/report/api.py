from xbench.comparing import compare

__all__ = ["compare"]
