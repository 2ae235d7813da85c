import numpy as np
import pytest
from scipy import sparse

from reprorec.kernels.sparse import times_dense


@pytest.mark.parametrize("width", [1, 3, 8, 37])
def test_times_dense_agrees_with_scipy_on_rows_of_every_length(width):
    random = np.random.default_rng(width)
    matrix = sparse.csr_array(np.tril(random.normal(size=(14, 14)), -1))
    dense, before = random.normal(size=(2, 14, width))
    out = before.copy()
    times_dense(0, 14, matrix.indptr, matrix.indices, matrix.data, dense, out)
    np.testing.assert_allclose(out, before + matrix @ dense)
