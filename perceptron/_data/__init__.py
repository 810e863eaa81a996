"""What users pass, as what the kernels read: matrices, frames, lists, labels and weights."""
