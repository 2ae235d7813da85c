# Every experiment of the default run. docs/config.md describes each key.
# Override with `--config key=value` or `--configfile FILE`; mappings merge, lists replace.

seed: 0
preset: default  # or quick, or full: see `presets` below
data_dir: data  # a file that is already here is used
fetch: open  # `all` also downloads the two withdrawn sets; `none` stays offline

# Narrow a run with lists. Empty means everything.
datasets:
models:
experiments:  # of given-n, holdout, topics-sweep, beyond, ablation

# Change a model's settings, e.g. {bucm: {sweeps: 500}}.
settings: {}

# Your own: see docs/own-data.md and docs/own-model.md.
own_data: {}
own_models: {}

protocols:
  movierating:
    given_n: {train_users: [100, 200], shuffle: false, repeats: 20}
  eachmovie:
    given_n: {train_users: [200, 400], users: 2000, min_ratings: 41}
  ml-100k:
    holdout: {test_share: 0.2}
  ml-1m:
    holdout: {test_share: 0.2}
  netflix:
    holdout: {test_share: 0.4}
  synthetic:
    given_n: {}
    holdout: {}

design:
  datasets: [movierating, eachmovie, ml-100k, ml-1m, netflix]

  # Jin et al. (2003), Tables 4 to 9.
  given_n:
    [decoupled, pcc, vs, pd, decoupled-unsmoothed, decoupled-item-default, decoupled-as-printed,
     pcc-raters, vs-raters, bias]

  # Barbieri et al. (2011), as model: K. Table 2, then Figures 2a to 2d and 3.
  rating:
    {mixture: 4, gplsa: 10, urp-boosted: 4, urp-gibbs: 9, pmf: 10, ucm: 4, ucm-gaussian: 2,
     bucm: 30, bucm-as-printed: 30}
  ranking:
    {item-avg: null, top-pop: null, pure-svd: 50, lda: 20, plsa: 20, urp-gibbs: 10, ucm: 10,
     bucm: 20}

  # Figures 2e to 2h. A set that is listed here runs these models and your own, and nothing else.
  ranking_only:
    netflix: {item-avg: null, top-pop: null, pure-svd: 30, lda: 20, plsa: 20, bucm: 10}

  # Accuracy against K, and Figure 4's fit times.
  sweep:
    topics: [2, 5, 10, 20, 50]
    models:
      [mixture, gplsa, urp-boosted, urp-gibbs, pmf, ucm, ucm-gaussian, bucm, bucm-as-printed, lda,
       plsa, pure-svd]
  timing:
    topics: [20, 50, 70, 100]
    models: [bucm, urp-gibbs]

  # Beyond the papers. Each model is tuned for the task that lists it. One that already ran above
  # runs here only where `tuned` has settings for it.
  beyond:
    given_n: [decoupled, pcc, vs, pd, bias, choice-median]
    rating:
      [mixture, gplsa, urp-boosted, urp-gibbs, pmf, ucm-gaussian, bucm-for-ratings, bias,
       bayesian-mf, choice-mf]
    ranking: [pure-svd, lda, plsa, ucm, bucm, item-knn, ease, ials, choice-ease]

  # One change to one model each. `departure`: a reading of the printed text that we do not follow.
  # `cause`: a test of why a published value differs from ours. `part`: a part of one of our models.
  ablations:
    decoupled-all-users:
      {kind: departure, task: given_n, model: decoupled, settings: {average_over: all},
       change: "Eq. 12 sums over all training users, as printed"}
    decoupled-gaussian:
      {kind: departure, task: given_n, model: decoupled, settings: {decode: gaussian},
       change: "the level is decoded by Eq. 4, as printed"}
    pcc-signed:
      {kind: departure, task: given_n, model: pcc, settings: {divide_by: signed},
       change: "Eq. 13 divides by the signed sum of weights, as printed"}
    pd-product:
      {kind: departure, task: given_n, model: pd, settings: {combine: product},
       change: "Eq. 17 multiplies over users, as printed"}
    bucm-learnt-priors:
      {kind: departure, task: ranking, model: bucm, settings: {learn_priors: true},
       change: "the priors are updated after each sweep, as in Algorithm 1"}
    bucm-held-out-stop:
      {kind: departure, task: ranking, model: bucm, settings: {stop_below: 0.001},
       change: "sampling stops on held-out likelihood, as in Algorithm 1"}
    plsa-3-steps:
      {kind: cause, task: ranking, model: plsa, settings: {steps: 3},
       change: "EM stops after three steps, before it converges"}
    choice-mf-no-choices:
      {kind: part, task: rating, model: choice-mf, settings: {use_choices: false},
       change: "no priors from who rated what"}
    choice-mf-no-ties:
      {kind: part, task: rating, model: choice-mf, settings: {neighbours: 0},
       change: "no correction from the user's ratings of related items"}
    choice-mf-one-noise:
      {kind: part, task: rating, model: choice-mf, settings: {personal_noise: false},
       change: "one noise level for all users"}
    choice-ease-no-liking:
      {kind: part, task: ranking, model: choice-ease, settings: {liking_weight: 0},
       change: "no predicted rating in the score"}
    choice-ease-no-tastes:
      {kind: part, task: ranking, model: choice-ease, settings: {taste_weight: 0},
       change: "no low-rank part"}
    choice-ease-unbalanced:
      {kind: part, task: ranking, model: choice-ease, settings: {balance: 0, discount: 0},
       change: "no corrections for activity and popularity"}
    choice-median-no-choices:
      {kind: part, task: given_n, model: choice-median, settings: {use_choices: false},
       change: "no priors from who rated what"}
    choice-median-linear:
      {kind: part, task: given_n, model: choice-median, settings: {hidden: 0},
       change: "no hidden layer"}
    choice-median-mean:
      {kind: part, task: given_n, model: choice-median, settings: {decision: mean},
       change: "the mean in place of the median"}

# The margins of the verdicts.
claims:
  significance: 0.05  # after correcting for the comparisons of a claim
  equivalence: 0.005  # MAE: the user default and the item default do equally well
  rmse_close: 0.03  # BUCM's RMSE is close to another model's
  time_ratio: 1.4  # BUCM costs little more time than URP
  match_error: 0.01  # our MAE or RMSE matches a published one
  match_recall: 0.02  # our recall matches a published one; a precision's margin is in scale

presets:
  default: {}
  full: {side_repeats: 5}
  quick:
    repeats: 2
    max_steps: 20
    design:
      datasets: [movierating, ml-100k]
      sweep: {topics: [2, 10]}
      timing: {topics: [20]}

# What `snakemake tune` chose on validation data, as data set: task: model: settings.
tuning_trials: 16
tuned:
  movierating:
    given_n:
      decoupled: {default: item, smooth: true}
      pcc: {divide_by: all}
      vs: {divide_by: raters}
      pd: {sigma: 1.26}
      bias: {item_penalty: 3.68, user_penalty: 11.4}
      choice-median: {hidden: 28, penalty: 35.7, topics: 13}
  eachmovie:
    given_n:
      decoupled: {default: user, smooth: true}
      pcc: {divide_by: raters}
      vs: {divide_by: raters}
      pd: {sigma: 1.59}
      bias: {item_penalty: 0.598, user_penalty: 1.0}
      choice-median: {hidden: 48, penalty: 66.7, topics: 25}
  ml-100k:
    rating:
      mixture: {smoothing: 3.48, topics: 3}
      gplsa: {topics: 13, variance_floor: 0.996}
      urp-boosted: {smoothing: 0.42, topics: 3}
      urp-gibbs: {alpha: 0.128, gamma: 0.0629, topics: 5}
      pmf: {penalty: 1.61, topics: 2}
      ucm-gaussian: {smoothing: 3.32, topics: 100}
      bucm-for-ratings: {alpha: 0.314, beta: 0.0353, gamma: 0.0568, topics: 23}
      bias: {item_penalty: 1.2, user_penalty: 6.7}
      bayesian-mf: {noise_precision: 1.75, topics: 16}
      choice-mf: {noise_prior: 48.0, shrinkage: 0.018, topics: 18}
    ranking:
      pure-svd: {topics: 13}
      lda: {alpha: 0.468, beta: 0.0697, topics: 24}
      plsa: {steps: 100, topics: 20}
      ucm: {smoothing: 3.65, topics: 44}
      bucm: {alpha: null, beta: 0.1, gamma: 0.5, topics: 20}
      item-knn: {input: ratings, neighbours: 180, shrinkage: 0.673}
      ease: {input: ratings, penalty: 400.0}
      ials: {confidence: 9.33, input: ratings, penalty: 47.4, topics: 24}
      choice-ease: {discount: 0.0127, liking_weight: 0.645, penalty: 416.0, taste_weight: 0.83}
  ml-1m:
    rating:
      mixture: {smoothing: 1.0, topics: 4}
      gplsa: {topics: 4, variance_floor: 0.483}
      urp-boosted: {smoothing: 0.03, topics: 4}
      urp-gibbs: {alpha: 0.0687, gamma: 0.0732, topics: 6}
      pmf: {penalty: 5.0, topics: 10}
      ucm-gaussian: {smoothing: 1.27, topics: 2}
      bucm-for-ratings: {alpha: 0.0376, beta: 0.0207, gamma: 0.0217, topics: 82}
      bias: {item_penalty: 1.28, user_penalty: 3.4}
      bayesian-mf: {noise_precision: 2.0, topics: 32}
      choice-mf: {noise_prior: 50.9, shrinkage: 0.0103, topics: 32}
    ranking:
      pure-svd: {topics: 19}
      lda: {alpha: 0.244, beta: 0.0249, topics: 98}
      plsa: {steps: 132, topics: 42}
      ucm: {smoothing: 2.12, topics: 25}
      bucm: {alpha: 0.0286, beta: 0.0212, gamma: 3.84, topics: 100}
      item-knn: {input: ratings, neighbours: 136, shrinkage: 0.948}
      ease: {input: ratings, penalty: 624.0}
      ials: {confidence: 8.0, input: ratings, penalty: 60.0, topics: 48}
      choice-ease: {discount: 0.0584, liking_weight: 0.492, penalty: 489.0, taste_weight: 0.244}
