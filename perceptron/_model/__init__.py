"""What was learned: the state, its resizing, prediction and the saved format."""
