"""The distribution of risks that a validation expects, from the forms in which people have it."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from crimetrics.arrays import Floats
from crimetrics.data.sample import Sample
from crimetrics.data.text import flag, quoted
from crimetrics.data.typed import typed_number
from crimetrics.errors import InputError
from crimetrics.planning.sample_size import Risks
from crimetrics.report.wording import counted, listed

_HOW_TO_WRITE = "Write a risk as 0.12 or 12%, and a range as 10-20%."
_PERCENT_NAME = re.compile(r"%|per ?cent|(?<![a-z])pct(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Expected:
    risks: Risks
    words: str
    sample: Sample | None = None


def expected_risks(
    prevalence: float | None,
    lp_mean: float | None = None,
    lp_sd: float | None = None,
    beta: Sequence[float] | None = None,
    risk_sd: float | None = None,
    band: str | Sequence[str] | Mapping[Any, float] | None = None,
    risks: Any = None,
    risk: str | None = None,
    freq: str | None = None,
    **reading: Any,
) -> Expected | None:
    """None if no distribution is given."""
    forms = {"lp_sd": lp_sd, "beta": beta, "risk_sd": risk_sd, "band": band, "risks": risks}
    given = [option for option, value in forms.items() if value is not None]
    if len(given) > 1:
        raise InputError(f"{listed(map(flag, given))} each give the distribution. Keep one.", given[-1])
    if (lp_mean is None) != (lp_sd is None):
        raise InputError("Give both --lp-mean and --lp-sd.", "lp_mean" if lp_mean is None else "lp_sd")
    if (risks is None) != (risk is None) or (risks is None and (freq or reading)):
        raise InputError("Give the file as --risks, and its column of risks as --risk.", "risks")
    if lp_mean is not None and lp_sd is not None:
        words = f"the linear predictor is normal, with mean {lp_mean:g} and SD {lp_sd:g}"
        return Expected(Risks.normal(lp_mean, lp_sd), words)
    if risk_sd is not None:
        beta = _beta_around(prevalence, risk_sd)
    if beta is not None:
        if len(beta) != 2:
            raise InputError("--beta needs two numbers with decimal points, such as 1.33,1.75.", "beta")
        return Expected(
            Risks.beta(*beta), f"the risks follow a beta({beta[0]:.3g}, {beta[1]:.3g}) distribution"
        )
    if band is not None:
        return _typed_bands(band)
    return None if risks is None else _from_file(risks, {"risk": risk, "freq": freq}, reading)


def _beta_around(mean: float | None, sd: float) -> tuple[float, float]:
    if mean is None:
        raise InputError("--risk-sd needs the mean risk, as --prevalence.", "prevalence")
    widest = math.sqrt(mean * (1 - mean))
    if not widest / 1000 < sd < 0.95 * widest:
        raise InputError(
            f"Around a mean of {mean:g}, --risk-sd must lie between {widest / 1000:.2g} and "
            f"{0.95 * widest:.2g}. For the spread of the log odds, use --lp-sd.",
            "risk_sd",
        )
    size = (widest / sd) ** 2 - 1
    return mean * size, (1 - mean) * size


def _typed_bands(band: str | Sequence[str] | Mapping[Any, float]) -> Expected:
    if isinstance(band, Mapping):
        band = [f"{risk}={people}" for risk, people in band.items()]
    # A comma between two bands follows one's people and precedes the next's risk; 0,5=30 keeps its own.
    texts = [band] if isinstance(band, str) else band
    entries = [each for text in texts for each in re.sub(r"(=[^=,;]*),(?=[^=;]*=)", r"\1;", text).split(";")]
    rows = []
    for entry in entries:
        risks, _, people = entry.rpartition("=")
        row = (*_range(risks, "band"), typed_number(people, "band"))
        if not (0 <= row[0] <= row[1] <= 1 and row[2] >= 0):
            raise InputError(
                f"--band needs a risk and its people, as in 12%=300, not {quoted(entry)}. {_HOW_TO_WRITE}",
                "band",
            )
        rows.append(row)
    low, high, people = np.reshape(rows, (-1, 3)).T
    return Expected(
        _varying(low, high, people, "band"), f"the risks lie in the given {counted(len(rows), 'band')}"
    )


def _from_file(data: Any, columns: Mapping[str, str | None], reading: Mapping[str, Any]) -> Expected:
    # These load pandas, which other plans need not wait for.
    from crimetrics.data.loading import load
    from crimetrics.data.roles.numeric import refuse_non_numbers

    dataset = load(data, columns, **reading)
    for option in dataset.columns:
        dataset = dataset.drop(dataset.one(option).missing, f"no value for {dataset.one(option).name}")
    column, freq = dataset.one("risk"), dataset.optional("freq")
    ends = np.column_stack([column.numbers, column.numbers])
    for at in np.flatnonzero(np.isnan(column.numbers)):
        ends[at] = _range(column.code_text(int(at)), "risk")
    if (ends > 1).any() and _PERCENT_NAME.search(f"{column.name} {column.label}"):
        ends = ends / 100
    if (wrong := ~((ends[:, 0] >= 0) & (ends[:, 0] <= ends[:, 1]) & (ends[:, 1] <= 1))).any():
        raise column.error(
            f"this is not a risk. {_HOW_TO_WRITE} If all are percentages, put % in the column's name.",
            column.per_row(wrong, False),
        )
    people: Floats = np.ones(dataset.n)
    if freq is not None:
        refuse_non_numbers(freq)
        if ((people := freq.to_numbers()) < 0).any():
            raise freq.error("a number of people cannot be negative. Correct it.", people < 0)
    found = _varying(
        ends[:, 0], ends[:, 1], np.bincount(column.codes, people, len(ends)).astype(float), "risk"
    )
    words = f"the risks are distributed as {quoted(column.name)} is in {dataset.sample.name}"
    return Expected(found, words, dataset.sample)


def _range(text: str, option: str) -> tuple[float, float]:
    """The ends of 12%, 10-20%, 0.1 to 0.2, <5% or 50%+. NaN if it is none of these."""
    text = re.sub(r"^(?:<=?|≤)", "0-", text.strip())
    text = re.sub(r"^(?:>=?|≥)(.*)|(.*)\+$", lambda found: f"{found[1] or found[2]}-", text)
    ends = [end.strip() for end in re.split(r"(?<![eE])[-–]|\bto\b", text, maxsplit=1)]
    unit = "%" if "%" in text else ""
    numbers = [
        typed_number(end.removesuffix("%") + unit, option, lambda number: number <= 1) if end else 1.0
        for end in ends
    ]
    return (numbers[0], numbers[-1]) if ends[0] else (math.nan, math.nan)


def _varying(low: Floats, high: Floats, people: Floats, option: str) -> Risks:
    # A risk of exactly 0 or 1 says nothing about a slope.
    telling = (people > 0) & (high > 0) & (low < 1)
    if not telling.any() or high[telling].max() == low[telling].min():
        raise InputError(
            f"{flag(option)} needs at least two different risks between 0 and 1, or there is no slope.",
            option,
        )
    return Risks.in_bands(low, high, people)
