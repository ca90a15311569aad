"""The predictions: against plain NumPy loops, never looking ahead, and on awkward tables."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import optdyn as od
from optdyn.streams import rows, sources
from optdyn.streams.least_squares import RIDGE

TUNED = ["HT", "GD", "Adam", "Adagrad"]
NOISE = 0.1


def linear_table(count=300, seed=0):
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame(generator.uniform(-2, 2, (count, 2)), columns=["a", "b"])
    frame.iloc[:2] = [[-2, 2], [2, -2]]  # the full range at once, so that nothing is cut
    return frame.assign(y=frame.a - 2 * frame.b + NOISE * generator.normal(size=count))


def predicted(frame, **options):
    predictions = od.stream(frame, "y", progress=False, **options).predictions
    return predictions.pivot(index="row", columns="method", values="prediction")


def late_errors(frame, **options):
    return predicted(frame, **options).sub(frame.y, axis=0).abs().tail(300).mean()


def plain_outputs(method, step, regressors, targets, logistic):
    x, y, z, m, v = np.zeros((5, regressors.shape[1]))
    for n, (row, target) in enumerate(zip(regressors, targets, strict=True), start=1):
        output = 1 / (1 + np.exp(-row @ x)) if logistic else row @ x
        yield output
        g, normalizer = (output - target) * row, row @ row / (4 if logistic else 1) / step
        if method == "HT":
            y, z = x - g / normalizer, z - 1.5 * g / normalizer
            x = z / 1.5 + (1 - 1 / 1.5) * y
        elif method == "GD":
            x = x - g / normalizer
        elif method == "Adam":
            m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
            x = x - 0.3 * step * m / (1 - 0.9**n) / (1e-8 + np.sqrt(v / (1 - 0.999**n)))
        else:
            v = v + g**2
            x = x - 3 * step * g / np.sqrt(np.where(v > 0, v, 1))


@pytest.mark.parametrize("model", ["linear", "logistic"])
def test_tuned_methods_match_plain_loops(model):
    frame, logistic = linear_table(), model == "logistic"
    if logistic:
        frame["y"] = (frame.y + np.random.default_rng(1).normal(size=300) > 0).astype(float)
    mean, spread = frame.expanding().mean().shift(), frame.expanding().std(ddof=0).shift()
    standard = ((frame - mean) / spread.where(spread > 0)).fillna(0)
    regressors, y = standard.assign(y=1).to_numpy(), frame.y.to_numpy()
    ours = predicted(frame, model=model)
    for method in TUNED:
        targets = y if logistic else standard.y
        steps = 3.0 ** np.arange(-7, 1)
        guesses = np.array(
            [[*plain_outputs(method, s, regressors, targets, logistic)] for s in steps]
        )
        if not logistic:
            guesses = np.nan_to_num(mean.y.to_numpy() + spread.y.to_numpy() * guesses)
        losses = np.abs(guesses - y) ** (2 if logistic else 1)
        leaders = [(losses[:, :t] @ 0.999 ** np.arange(t)[::-1]).argmin() for t in range(1, 300)]
        assert len(set(leaders)) > 1
        np.testing.assert_allclose(ours[method], guesses[leaders, range(1, 300)], atol=1e-9)


def test_the_baselines_are_the_last_value_and_a_ridge_fit_to_the_earlier_rows():
    frame = linear_table()
    ours, changes = predicted(frame), frame - frame.iloc[0]
    regressors = (changes / changes.iloc[1].abs()).assign(y=1).to_numpy()
    assert ours["Last value"].tolist() == frame.y[:-1].tolist()
    for t in (1, 2, 5, 50, 299):
        past = regressors[:t]
        weights = np.linalg.solve(past.T @ past + RIDGE * np.eye(3), past.T @ changes.y[:t])
        assert ours["RLS"][t] == pytest.approx(frame.y[0] + regressors[t] @ weights, abs=1e-10)


@settings(max_examples=25, deadline=None)
@given(
    row=st.integers(4, 59),
    column=st.sampled_from(["a", "y"]),
    value=st.sampled_from([np.nan, np.inf, 0, 1, -3.5, 1e12]),
    binary=st.booleans(),
)
def test_a_later_row_never_changes_an_earlier_prediction(row, column, value, binary):
    frame = linear_table(60)
    frame["y"] = (frame.y > 0) * 1.0 if binary else frame.y
    changed = frame.copy()
    changed.loc[row, column] = value
    # A row's own target comes after its prediction too.
    last = row if column == "y" and np.isfinite(value) else row - 1
    before = predicted(frame, lags=2).loc[:last]
    assert predicted(changed, lags=2).loc[:last].equals(before)
    assert predicted(frame.loc[:last], lags=2).equals(before)


def test_chunks_and_batches_leave_no_trace(monkeypatch):
    frame = linear_table(1100)
    frame.loc[[6, 7, 13, 999, 1000], "y"] = np.nan
    frame.loc[2, "a"] = 1e9
    whole = predicted(frame, lags=2)
    monkeypatch.setattr(rows, "_CHUNK_ROWS", 7)
    monkeypatch.setattr(sources, "_CELLS_PER_BATCH", 1)
    assert predicted(frame, lags=2).equals(whole)
    assert np.isfinite(whole).all(axis=None)


def test_units_and_offsets_do_not_matter():
    frame = linear_table()
    moved = frame.assign(a=frame.a * 1e-30, b=frame.b * 1e30 + 1e33, y=frame.y * 1e3 + 1e9)
    np.testing.assert_allclose((predicted(moved) - 1e9) / 1e3, predicted(frame), atol=1e-5)


def test_constant_columns_change_nothing():
    frame = linear_table()
    np.testing.assert_allclose(predicted(frame.assign(zero=0, seven=7.1)), predicted(frame))
    assert (predicted(frame.assign(y=2.5)) == 2.5).all(axis=None)


@pytest.mark.parametrize("column", ["a", "y"])
@pytest.mark.parametrize("row", [0, 1, 10])
def test_an_outlier_in_the_opening_rows_is_forgotten_after_them(row, column):
    frame = linear_table()
    frame.loc[row, column] = 1e9
    np.testing.assert_array_equal(predicted(frame)[-280:], predicted(frame.drop(index=row))[-280:])


@pytest.mark.parametrize("column", ["a", "y"])
def test_a_later_outlier_does_no_lasting_harm(column):
    frame = linear_table(1500)
    clean = late_errors(frame)
    frame.loc[400, column] = 1e9
    assert (late_errors(frame) < 1.5 * clean).all()
    assert "outliers in 1 of the rows" in str(od.stream(frame, "y"))


def test_a_lasting_shift_is_followed():
    frame = linear_table(1500)
    frame.loc[500:, "y"] += 1e4
    # The range starts at 12 and grows fourfold a row, so four rows fall short of the new level.
    assert "outliers in 4 of the rows" in str(od.stream(frame, "y"))
    errors = late_errors(frame, lags=1)
    assert errors["RLS"] < errors["Last value"]


def test_yes_no_targets_get_probabilities_and_their_scores():
    frame = linear_table().assign(y=lambda table: np.where(table.y > 0, "Yes", "no"))
    comparison = od.stream(frame, "y")
    scores, ours = comparison.scores.set_index("method"), comparison.predictions
    assert comparison.model == "logistic"
    assert ours.prediction.between(0, 1).all()
    p, y = ours[ours.method == "HT"][["prediction", "target"]].to_numpy().T
    assert scores.brier["HT"] == pytest.approx(np.mean((p - y) ** 2))
    assert scores.error_rate["HT"] == pytest.approx(np.mean((p > 0.5) != y))
    assert scores.log_loss["HT"] == pytest.approx(-np.log(np.where(y, p, 1 - p)).mean())
    assert scores.error_rate[TUNED].max() < 0.1


def test_zeros_and_ones_are_numbers_unless_told_otherwise():
    frame = linear_table().assign(y=lambda table: (table.y > 0) * 1)
    assert "--model logistic" in str(od.stream(frame, "y"))
    frame.loc[200, "y"] = 2
    with pytest.raises(ValueError, match="row 201 below the header: a logistic model needs 0 or 1"):
        od.stream(frame, "y", model="logistic")


def test_a_users_optimizer_joins_and_divergence_is_reported(monkeypatch):
    class Plain(od.Optimizer):
        step: od.Positive

        def update(self, state, g, now):
            return (state[0] - self.step * g,)

    monkeypatch.setattr(rows, "_CHUNK_ROWS", 50)
    own = {"Mixed": Plain(od.sweep([1e6, 0.05])), "Wild": Plain(1e6)}
    comparison = od.stream(linear_table(), "y", optimizers=own)
    scores, predictions = comparison.scores.set_index("method"), comparison.predictions
    assert (scores.leading["Mixed"], scores.candidates["Mixed"]) == ("step=0.05", 2)
    assert scores.diverged_at.dropna().index.tolist() == ["Wild"] == [scores.index[-1]]
    assert predictions[predictions.method == "Wild"].row.max() == scores.diverged_at["Wild"] - 1
    assert np.isfinite(predictions.prediction).all()
    assert "Wild diverged at row" in str(comparison)
    comparison.plot().draw_without_rendering()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lags": -1}, "lags must be"),
        ({"budget": 1}, "budget must be"),
        ({"model": "cubic"}, "model must be"),
        ({"decimal": ";"}, "decimal should be"),
        ({"skip_rows": -1}, "skip_rows must be"),
        ({"delimiter": "ab"}, "delimiter should be"),
        ({"encoding": "runes"}, "encoding 'runes' is unknown"),
        ({"missing": "none"}, "missing must hold"),
        ({"optimizers": [od.Adam()]}, "optimizers must map"),
        ({"optimizers": {"RLS": od.Adam()}}, "a baseline's"),
        ({"optimizers": {"Big": od.Adam(od.sweep([0.1] * 9))}}, "raise budget"),
        ({"data": [[1, 2]]}, "data should be"),
        ({"data": linear_table()[:0]}, "no rows"),
        ({"data": linear_table()[:1]}, "at least 2 complete rows"),
        ({"lags": 300}, "lags take the first 300"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        od.stream(**{"data": linear_table(), "target": "y"} | options)
