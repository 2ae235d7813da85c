"""The settings of a user's own data set. Light, since every run imports it."""

from pathlib import Path

from pydantic import Field, field_validator

from reprorec.settings import Settings


class ReadOptions(Settings):
    """How to read a table of ratings."""

    user: int | str | None = None
    """The column of user ids: its name, or its position from 1. By default found by name."""
    item: int | str | None = None
    """The column of item ids, likewise."""
    rating: int | str | None = None
    """The column of ratings, likewise; 0 for none, which makes every row a click."""
    time: int | str | None = None
    """The column of timestamps or dates, likewise; 0 for none."""
    scale: tuple[float, float] | None = None
    """The lowest and the highest valid rating. By default those that occur."""
    encoding: str = "utf-8"
    """The text encoding of the files, such as latin-1, cp1252 or utf-16."""
    titles: Path | None = None
    """A file of item ids and titles, such as MovieLens's movies.csv."""
    min_user_ratings: int = Field(default=1, ge=0)
    """Drop users with fewer ratings, repeatedly, until every user has this many."""
    min_item_ratings: int = Field(default=1, ge=0)
    """Drop items with fewer ratings, likewise. The two together are a k-core filter."""

    @field_validator("scale")
    @classmethod
    def _low_then_high(cls, scale: tuple[float, float] | None) -> tuple[float, float] | None:
        if scale and scale[0] > scale[1]:
            raise ValueError("give the lowest rating first, such as [1, 5]")
        return scale

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
        except LookupError:
            raise ValueError(f"unknown encoding {encoding!r}; try latin-1 or utf-16") from None
        return encoding


class OwnData(ReadOptions):
    """A data set of the user's own."""

    path: Path
    """The file of ratings: CSV or a relative, perhaps compressed, or Parquet."""
    test: Path | None = None
    """A file of test ratings, read with the same options. `path` is then the training file."""
