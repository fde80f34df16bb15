"""What the calculator's script is given: the instrument as data, never as code."""

import ast
from collections.abc import Sequence
from typing import Any

import numpy as np

from crimetrics.data.encoding import LARGEST_NUMBER, Encoder, Input
from crimetrics.data.expressions import rename
from crimetrics.data.numerals import parse_number
from crimetrics.report.questions import Question, questions, questions_in_order, worded
from crimetrics.scoring.explanation import Explainer
from crimetrics.scoring.gaps import GapPattern
from crimetrics.scoring.instrument import Instrument
from crimetrics.scoring.model_file.records import encode
from crimetrics.scoring.normed import Normed
from crimetrics.scoring.self_test import SelfTest
from crimetrics.scoring.suspects import likely_codes, rare_levels
from crimetrics.stats.cutoffs import lowest_reaching


def calculator_data(explainer: Explainer) -> dict[str, Any]:
    instrument, model = explainer.instrument, explainer.instrument.model
    asked = questions(instrument)
    starts = model.starts if isinstance(model, Normed) else [band.start for band in instrument.bands]
    return {
        "instrument": encode(instrument, Instrument),
        "inputs": encode(instrument.inputs, tuple[Input, ...]),
        "questions": [_question(each, instrument.is_checklist) for each in asked],
        "order": [asked.index(each) for each in questions_in_order(instrument)],
        "steps": _steps(instrument),
        "limits": instrument.limits,
        "mostGaps": instrument.most_gaps,
        "gapPatterns": encode(instrument.known_support.gap_patterns, tuple[GapPattern, ...]),
        "rare": rare_levels(instrument.form),
        "bandStarts": [band.start for band in instrument.bands],
        "largest": LARGEST_NUMBER,
        "expressions": _expressions(instrument),
        "cuts": lowest_reaching(np.array(starts[1:])).tolist(),
        "bands": list(instrument.band_names),
        "periods": instrument.periods,
        "parts": _parts(explainer) if explainer.is_additive else None,
        "selfTest": encode(SelfTest.of(instrument), SelfTest),
    }


def _question(question: Question, is_item: bool) -> dict[str, Any]:
    each = question.input
    codes = [parse_number(code) for code in question.missing_codes]
    return encode(question.input, Input) | {
        "title": f"{each.name}: {each.label}" if is_item and each.label else worded(each),
        "isDate": question.is_date,
        "missingCodes": [code for code in codes if np.isfinite(code)],
        "likelyCodes": [] if question.is_date else likely_codes(question.input),
    }


def _parts(explainer: Explainer) -> dict[str, Any]:
    inputs = explainer.instrument.inputs
    return {
        "names": [
            " with ".join(inputs[at].label or inputs[at].name for at in own) for own in explainer.groups
        ],
        "groups": explainer.members.nonzero()[1].tolist(),
        "reference": explainer.reference[0].tolist(),
        "atReference": explainer.parts_of(explainer.reference)[0].tolist(),
        "start": explainer.start,
    }


def _expressions(instrument: Instrument) -> list[tuple[str, Any]]:
    if not isinstance(instrument.form, Encoder):
        return []
    texts = sorted({part.expression for term in instrument.form.terms for part in term} - {""})
    return [(text, _parsed(text, [each.name for each in instrument.inputs])) for text in texts]


def _steps(instrument: Instrument) -> list[tuple[str, Any]]:
    steps = instrument.recipe.steps if instrument.recipe else ()
    return [(step.name, _parsed(step.expression, step.operands)) for step in steps if step.expression]


def _parsed(expression: str, names: Sequence[str]) -> Any:
    python = rename(expression, lambda name: f"x{names.index(name)}").replace("^", "**").strip()
    return _tree(ast.parse(python, mode="eval").body)


def _tree(node: ast.expr) -> Any:
    """A checked expression as nested lists: an operation's name, and then its operands."""
    match node:
        case ast.Name(id=alias):
            return ["input", int(alias[1:])]
        case ast.UnaryOp(op=operator, operand=operand):
            return [type(operator).__name__, _tree(operand)]
        case (
            ast.BinOp(left=left, op=sign, right=right)
            | ast.Compare(left=left, ops=[sign], comparators=[right])
        ):
            return [type(sign).__name__, _tree(left), _tree(right)]
        case ast.Call(func=called, args=[argument]):
            return [ast.unparse(called).removeprefix("np."), _tree(argument)]
    return float(ast.literal_eval(node))
