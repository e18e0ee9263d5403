// A card's compiler finds libstdc++'s header of this name, which some of ttnn's kernels include and do not use.
