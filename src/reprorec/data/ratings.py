"""The one in-memory form of a data set."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from reprorec.storage import read_arrays, write_arrays

if TYPE_CHECKING:
    import pandas as pd
    from scipy.sparse import csr_array

MAX_LEVELS = 21
"""A scale with more distinct values than this is continuous."""
BINS = 10
"""A continuous scale is cut into this many equal-width bins, for models that need levels."""


@dataclass(frozen=True)
class Scale:
    """The values that a rating can take. If `binned`, `levels` are the centres of the bins."""

    levels: tuple[float, ...]
    low: float
    high: float
    binned: bool = False

    @classmethod
    def of(cls, values: np.ndarray, bounds: tuple[float, float] | None = None) -> Scale:
        """The scale that `values` use, within declared `bounds` if there are any."""
        levels = np.unique(values)
        low, high = map(float, bounds or (levels[0], levels[-1]))
        if len(levels) <= MAX_LEVELS:
            return cls(tuple(levels.tolist()), low, high)
        centres = low + (np.arange(BINS) + 0.5) * (high - low) / BINS
        return cls(tuple(centres.tolist()), low, high, binned=True)

    def index(self, values: np.ndarray) -> np.ndarray:
        """The position of each value's nearest level, halves up."""
        index = np.zeros(np.shape(values), np.uint8)
        for lower, upper in zip(self.levels, self.levels[1:], strict=False):
            index += values >= (lower + upper) / 2
        return index

    def nearest(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(self.levels)[self.index(values)]


@dataclass(frozen=True)
class About:
    """What a reader of the results should know about the data."""

    notes: tuple[str, ...] = ()
    """Sentences on how it was read: skipped cells, repeated pairs, filters."""
    stand_in: str = ""
    """Why this is not the published data set; empty if it is, or if it is the user's own."""
    titles: dict[str, str] = field(default_factory=dict)
    """Item titles by item id, as text."""


@dataclass(frozen=True, eq=False, repr=False)
class Ratings:
    """Ratings sorted by user and then item, with no pair twice.

    `users` and `items` are int32 positions in `user_ids` and `item_ids`, which hold the ids as
    they were given. A subset keeps all ids and the scale, so some users and items have no rating.
    """

    users: np.ndarray
    items: np.ndarray
    values: np.ndarray
    user_ids: np.ndarray
    item_ids: np.ndarray
    scale: Scale
    times: np.ndarray | None = None
    about: About = field(default_factory=About)

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<Ratings: {len(self):,} of {self.n_users:,} users on {self.n_items:,} items>"

    @property
    def n_users(self) -> int:
        return len(self.user_ids)

    @property
    def n_items(self) -> int:
        return len(self.item_ids)

    @cached_property
    def levels(self) -> np.ndarray:
        return np.asarray(self.scale.levels)

    @cached_property
    def level_index(self) -> np.ndarray:
        """Each rating's position in `levels`."""
        return self.scale.index(self.values)

    @cached_property
    def mean(self) -> float:
        return float(self.values.mean())

    @cached_property
    def starts(self) -> np.ndarray:
        """User u's ratings are those from `starts[u]` up to `starts[u + 1]`."""
        return np.searchsorted(self.users, np.arange(self.n_users + 1, dtype=self.users.dtype))

    @cached_property
    def user_counts(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def item_counts(self) -> np.ndarray:
        return np.bincount(self.items, minlength=self.n_items)

    @cached_property
    def user_means(self) -> np.ndarray:
        """Each user's mean rating; the overall mean for a user with none."""
        return self._means(self.users, self.user_counts)

    @cached_property
    def item_means(self) -> np.ndarray:
        """Each item's mean rating; the overall mean for an item with none."""
        return self._means(self.items, self.item_counts)

    def _means(self, owners: np.ndarray, counts: np.ndarray) -> np.ndarray:
        sums = np.bincount(owners, self.values, len(counts))
        return np.where(counts > 0, sums / np.maximum(counts, 1), self.mean)

    def is_cold(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Whether each pair's user or item has no rating here."""
        return (self.user_counts[users] == 0) | (self.item_counts[items] == 0)

    def matrix(self, values: np.ndarray | None = None) -> csr_array:
        """A sparse users x items matrix of the ratings, or of other `values` in their places."""
        from scipy.sparse import csr_array

        entries = self.values if values is None else values
        return csr_array(
            (entries, self.items, self.starts.astype(np.int32)),
            shape=(self.n_users, self.n_items),
            copy=True,
        )

    def to_frame(self) -> pd.DataFrame:
        """Columns `user`, `item`, `rating` and, if known, `time`, with the original ids."""
        import pandas as pd

        columns = {
            "user": self.user_ids[self.users],
            "item": self.item_ids[self.items],
            "rating": self.values,
        }
        return pd.DataFrame(columns if self.times is None else columns | {"time": self.times})

    def select(self, keep: np.ndarray) -> Ratings:
        """The ratings that a boolean mask, or rising positions, pick."""
        return replace(
            self,
            users=self.users[keep],
            items=self.items[keep],
            values=self.values[keep],
            times=None if self.times is None else self.times[keep],
        )

    def compact_users(self) -> Ratings:
        """The same ratings without the users who have none."""
        active = self.user_counts > 0
        position = (np.cumsum(active) - 1).astype(np.int32)
        return replace(self, users=position[self.users], user_ids=self.user_ids[active])

    def pack(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """These ratings as JSON values and arrays; `unpack` is the inverse."""
        header = {
            "user_ids": self.user_ids.tolist(),
            "item_ids": self.item_ids.tolist(),
            "scale": asdict(self.scale),
            "about": asdict(self.about),
        }
        arrays = {"users": self.users, "items": self.items, "values": self.values}
        return header, arrays if self.times is None else arrays | {"times": self.times}

    @classmethod
    def unpack(cls, header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Ratings:
        scale, about = header["scale"], header["about"]
        return cls(
            user_ids=np.array(header["user_ids"], dtype=object),
            item_ids=np.array(header["item_ids"], dtype=object),
            scale=Scale(**scale | {"levels": tuple(scale["levels"])}),
            about=About(**about | {"notes": tuple(about["notes"])}),
            **arrays,
        )

    def save(self, path: Path) -> None:
        write_arrays(path, "ratings", *self.pack())

    @classmethod
    def load(cls, path: Path) -> Ratings:
        return cls.unpack(*read_arrays(path, "ratings"))
