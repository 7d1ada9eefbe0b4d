import tracemalloc

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from logitgui.core.progress import Progress, TaskCancelledError
from logitgui.stats import fit_logistic
from logitgui.stats.fitting import fit_model
from logitgui.stats.solver.training_data import TrainingData
from tests.stats.arrays import generate_data


def test_a_fit_makes_one_copy_of_the_data_keeps_none_and_changes_nothing():
    x, y = generate_data(300_000, 40)
    before = x[::1000].copy()
    tracemalloc.start()
    result = fit_logistic(x, y)
    retained_bytes, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert result.separation is None
    assert peak_bytes < 1.5 * x.nbytes
    assert retained_bytes < 0.01 * x.nbytes
    assert np.array_equal(x[::1000], before)


def test_a_cancelled_fit_stops_and_restores_blas_threads():
    data, threads = TrainingData(*generate_data()), threadpool_info()
    with pytest.raises(TaskCancelledError):
        Progress(cancelled=True).run_task(lambda: fit_model(data))
    assert threadpool_info() == threads
