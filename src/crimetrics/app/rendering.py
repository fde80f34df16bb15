"""Filling in the templates."""

import time
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse

from crimetrics.app import listing, wording
from crimetrics.report.field_names import default_label

_templates = Environment(
    loader=PackageLoader("crimetrics.app"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {"words": wording, "listing": listing}
_templates.filters |= {
    "label": default_label,
    "plain": wording.plain,
    "grouped": "{:,}".format,
    "clock": lambda moment: time.strftime("%d %b %Y, %H:%M", time.localtime(moment)),
    "term": lambda name: name if name.isidentifier() else f"`{name}`",
}


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    state = request.app.state
    shared = {"home": state.home, "max_upload": state.max_upload, "workspace": state.workspace}
    page = _templates.get_template(template).render(shared | values)
    # JSON can hold half a character. One in an opened study must not cost the start page, which lists it.
    return HTMLResponse(page.encode(errors="replace"), status)
