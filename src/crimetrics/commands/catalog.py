"""The commands, in the order that front ends list them."""

from importlib import import_module

from crimetrics.commands.command import Command

NAMES = (
    "demo",
    "weigh",
    "history",
    "followup",
    "compare",
    "validate",
    "reliability",
    "regress",
    "score",
    "sheet",
    "update",
    "itemcount",
    "randomized",
    "plan",
    "simulate",
    "rerun",
)


def find(name: str) -> Command:
    return getattr(import_module(f"crimetrics.commands.{name}"), name).command
