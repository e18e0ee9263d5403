def clone(ttnn, tensors):
    return {"dst": ttnn.clone(tensors["src"])}
