"""From a point to its tensors and its Program."""
