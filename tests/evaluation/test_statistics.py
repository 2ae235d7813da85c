import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from reprorec.evaluation.statistics import PerUser, contrast, estimate, holm


def each(values):
    return PerUser(np.asarray(values, float), np.ones(len(values)))


def test_the_interval_is_students():
    values = [0.81, 0.79, 0.84, 0.80]
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    ours = estimate(values)
    assert (ours.mean - ours.half, ours.mean + ours.half) == pytest.approx((low, high))


def test_one_repeat_has_no_interval():
    assert estimate([0.8]).half is None


@given(st.integers(0, 1000), st.integers(2, 60))
def test_equal_weights_give_the_paired_t_test(seed, users):
    a, b = np.random.default_rng(seed).normal(size=(2, users))
    gap, peer = contrast([each(a)], [each(b)]), stats.ttest_rel(a, b)
    assert gap.p_differs == pytest.approx(peer.pvalue)
    assert gap.value + gap.half == pytest.approx(peer.confidence_interval().high)
    below = stats.ttest_1samp(a - b, 0.3, alternative="less").pvalue
    above = stats.ttest_1samp(a - b, -0.3, alternative="greater").pvalue
    assert gap.p_within(0.3) == pytest.approx(max(below, above))


@pytest.mark.parametrize("root", [False, True])
def test_unequal_weights_agree_with_a_jackknife_over_users(root):
    random = np.random.default_rng(0)
    weights = random.integers(1, 60, 2000).astype(float)
    a, b = weights * random.gamma(4, 0.2, (2, 2000))

    def left_out(totals):
        return ((totals.sum() - totals) / (weights.sum() - weights)) ** (0.5 if root else 1)

    gaps = left_out(a) - left_out(b)
    ours = contrast([PerUser(a, weights, root)], [PerUser(b, weights, root)])
    assert ours.value == pytest.approx(gaps.mean(), abs=1e-6)
    assert ours.error == pytest.approx(np.sqrt(1999 * gaps.var()), rel=0.01)


def test_only_users_of_both_sides_count():
    a = PerUser(np.array([1.0, 2.0, 90.0]), np.ones(3))
    b = PerUser(np.array([2.0, 4.0, 0.0]), np.array([1.0, 1.0, 0.0]))
    assert (contrast([a], [b]).value, contrast([a], [b]).users) == (-1.5, 2)
    assert contrast([each([1])], [each([2])]) is None


def test_identical_models_are_equivalent_and_do_not_differ():
    gap = contrast([each([1, 2, 3])], [each([1, 2, 3])])
    assert (gap.p_differs, gap.p_within(0.005)) == (1, 0)


def test_holm_on_a_worked_example():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.9, 0.8]) == [1, 1]
    assert holm([]) == []
