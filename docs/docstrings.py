"""Prepares the docstrings for the reference. mkdocs.yml loads it."""

import re

import griffe

SHARED = re.compile(r"^(\w+(?:, \w+)+)\n((?:    .*\n)+)", re.MULTILINE)


class OneSettingEach(griffe.Extension):
    """Parts settings that share a description, or all would show the first one's default."""

    def on_class_instance(self, *, cls: griffe.Class, **kwargs: object) -> None:
        if cls.docstring:
            cls.docstring.value = SHARED.sub(
                lambda found: "".join(f"{name}\n{found[2]}" for name in found[1].split(", ")),
                cls.docstring.value,
            )
