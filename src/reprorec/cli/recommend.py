"""`reprorec recommend`: a user's top items, one a line, with the title after a tab if known."""

from argparse import Namespace

from reprorec.data.reader import read_ratings
from reprorec.errors import ReprorecError, unknown
from reprorec.models.lookup import find_class
from reprorec.models.recommender import Recommender, load
from reprorec.models.registry import MODELS


def _new_ratings(pairs: list[str]) -> dict[str, float]:
    ratings = {}
    for pair in pairs:
        item, _, value = pair.rpartition("=")
        try:
            ratings[item] = float(value if item else "")
        except ValueError:
            raise ReprorecError(
                f"--rate takes ITEM=RATING, such as 318=4.5, not {pair!r}"
            ) from None
    return ratings


def _fitted(arguments: Namespace) -> Recommender:
    if arguments.file.suffix == ".npz":
        if arguments.model or arguments.reading:
            raise ReprorecError(f"{arguments.file} is a fitted model: drop the options for fitting")
        return load(arguments.file)
    name = arguments.model or "bucm"
    if name not in MODELS:
        raise ReprorecError(unknown("model", name, MODELS))
    ratings = read_ratings(arguments.file, **arguments.reading)
    if arguments.user and arguments.user not in map(str, ratings.user_ids):
        raise ReprorecError(f"{arguments.file} has no user {arguments.user!r}; try --rate")
    return find_class(MODELS[name].target).parse(MODELS[name].settings).fit(ratings, arguments.seed)


def main(arguments: Namespace) -> None:
    if arguments.save and arguments.save.suffix != ".npz":
        raise ReprorecError(f"--save needs a name that ends in .npz, not {arguments.save}")
    ratings = _new_ratings(arguments.rate) or None
    model = _fitted(arguments)
    if arguments.save:
        model.save(arguments.save)
    titles = model.train.about.titles
    for item in map(str, model.recommend(arguments.user, arguments.n, ratings)):
        print(f"{item}\t{titles[item]}" if item in titles else item)
