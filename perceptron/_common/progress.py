"""The progress bar."""


class Progress:
    """A bar over the epochs. tqdm is imported only when it is shown."""

    def __init__(self, n_epochs: int, shown: bool, unit: str = "epoch") -> None:
        self.bar = None
        if shown:
            from tqdm.auto import tqdm

            self.bar = tqdm(total=n_epochs, unit=unit, nrows=20)  # shown at any terminal size

    def advance(self, n_epochs: int | None = None, /, **figures: object) -> None:
        """One more epoch is done, of so many as it now looks."""
        if self.bar is not None:
            self.bar.total = n_epochs or self.bar.total
            self.bar.set_postfix(figures, refresh=False)
            self.bar.update()

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *error: object) -> None:
        if self.bar is not None:
            self.bar.close()
