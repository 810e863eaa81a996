"""How it is learned: fit, epochs, shuffling, column scaling, calibration, streams and shards."""
