"""What a person has chosen for a folder. Whatever they left alone is None, and follows the defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from msnn_gui.collection.model import CaptionChoice


@dataclass(frozen=True)
class Settings:
    captions: CaptionChoice = CaptionChoice()
    sources: tuple[str, ...] | None = None
    vector_files: tuple[Path, ...] = ()
    method: str | None = None
    theta: float | None = None
    k_min: int | None = None
    k_max: int | None = None
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)  # a tab's own choices, as JSON

    def with_extra(self, key: str, value: Any) -> "Settings":
        """None takes the choice away."""
        return replace(self, extra={k: v for k, v in {**self.extra, key: value}.items() if v is not None})

    def with_change(self, before: "Settings", after: "Settings") -> "Settings":
        """Make here the change that led from `before` to `after`."""
        names = (each.name for each in fields(self) if each.name != "extra")
        result = replace(self, **{n: getattr(after, n) for n in names if getattr(before, n) != getattr(after, n)})
        if result.k_min and result.k_max and result.k_min > result.k_max:
            result = replace(result, k_min=after.k_min, k_max=after.k_max)
        for key in {**before.extra, **after.extra}:
            if before.extra.get(key) != after.extra.get(key):
                result = result.with_extra(key, after.extra.get(key))
        return result
