"""What a model is, and what a fitted model can do."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from pydantic import Field

from reprorec.data.ratings import Ratings
from reprorec.errors import ReprorecError
from reprorec.models import inference
from reprorec.models.recommender import Recommender
from reprorec.runtime import running
from reprorec.settings import Settings

Topics = Annotated[int, Field(gt=0, le=1024)]


@dataclass(frozen=True)
class Size:
    """The size of a training set: enough to tell what a fit will need."""

    users: int
    items: int
    ratings: int
    levels: int

    @classmethod
    def of(cls, ratings: Ratings) -> "Size":
        return cls(ratings.n_users, ratings.n_items, len(ratings), len(ratings.levels))


@dataclass(frozen=True)
class Range:
    """Where tuning looks for a setting: whole numbers if both ends are `int`."""

    low: float
    high: float
    log: bool = True


class Model(Settings):
    """A model's settings. Subclasses add fields, and `learn`."""

    search: ClassVar[dict[str, Range | tuple[Any, ...]]] = {}
    """The settings that tuning searches, each over a `Range` or a tuple of choices."""
    rounds_under_given_n: ClassVar[bool] = False
    """Whether the given-N protocol moves this model's predictions to the nearest level."""
    readings: ClassVar[set[str]] = set()
    """The settings that leave the fit as it is, and that `reread` applies."""

    def learn(self, train: Ratings, seed: int) -> Any:
        """Return a fitted object. Users and items are positions, as in `train.users`.

        It has one or both of
        - `predict(users, items)`: a rating for each pair;
        - `score(users)`: an array of users x all items, higher for better;

        and it may have `fold_in(given)`: a fitted object for the users of other `Ratings`.
        """
        raise NotImplementedError(f"{type(self).__name__} must define learn(self, train, seed)")

    def reread(self, fitted: Any) -> Any:
        """What `learn` would return, given what it returned under other `readings`."""
        return fitted

    def fit(self, train: Ratings, seed: int = 0, threads: int | None = None) -> Recommender:
        """Learn from `train`. The result does not depend on `threads` (default: every core)."""
        if not isinstance(train, Ratings):
            raise TypeError(f"fit takes read_ratings(data), not a {type(train).__name__}")
        if reason := self.refusal(Size.of(train)):
            raise ReprorecError(f"{type(self).__name__} cannot fit this data: {reason}")
        with running(**{"threads": threads} if threads else {}):
            return Recommender(self, inference.learn(self, train, seed), train, seed)

    def refusal(self, size: Size) -> str:
        """Why data of this size is beyond the model; empty if it is not."""
        return ""

    def memory_mb(self, size: Size) -> float:
        """An upper estimate of what a fit holds, beyond the data. Cluster jobs ask for it."""
        width = getattr(self, "topics", 0) + 16
        rows = size.users + size.items * (size.levels + 1)
        return (50 * size.ratings + 30 * rows * width) / 1e6

    def seconds(self, size: Size) -> float:
        """A rough time for one fit on one core. Cluster jobs ask for a multiple of it."""
        passes = getattr(self, "sweeps", getattr(self, "steps", 20))
        return size.ratings * passes * (getattr(self, "topics", 0) + 30) * 4e-10
