# `reprorec run --out THIS_FOLDER` reads this file. As it stands, it reproduces both papers.
# Uncomment what you need. Paths start at this folder.

seed: 0  # moves every split and every fit
# preset: quick  # every model, with two repeats and few sweeps
# data_dir: data  # where the papers' data sets are, or get downloaded to

# With data of your own, only that data runs, unless `datasets` lists others.
# own_data:
#   films:
#     path: ratings.csv  # or a relative of CSV, or Parquet; check it with `reprorec inspect`
#     user: userId  # columns by name or position, if they are not found by themselves
#     item: movieId
#     rating: rating
#     scale: [0.5, 5]
#     encoding: utf-8
#     titles: movies.csv
#     min_user_ratings: 5  # with min_item_ratings, a k-core filter
#     holdout: {split: random, test_share: 0.2, repeats: 5}  # or time, leave-one-out
#     given_n: {train_users: [100, 200], given: [5, 10, 20]}

# own_models:
#   mine:
#     class: my_model.py:MyModel  # a subclass of reprorec.Model
#     settings: {strength: 10}
#   from-r:
#     predictions: {films: predictions.csv}  # made from `reprorec run export_splits`

# Narrow the run, or change a built-in model.
# datasets: [films]
# models: [mine, bucm, decoupled, choice-ease]
# experiments: [given-n, holdout, beyond]
# settings:
#   bucm: {sweeps: 500}
