"""What the public models share: scikit-learn's protocol, saving and fitted attributes."""
