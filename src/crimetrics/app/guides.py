"""The manual's pages as HTML. The wheel carries them; a checkout has them in docs/."""

import re
from collections.abc import Sequence
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from crimetrics.app import wording
from crimetrics.commands.command import Command

_PACKAGE = Path(__file__).parents[1]
FOLDER = _PACKAGE / "manual" if (_PACKAGE / "manual").is_dir() else _PACKAGE.parents[1] / "docs"
# The app has nothing that these describe.
NOT_SHOWN = ("reference.md", "rerun.md", "architecture.md")
FILES = {
    path.relative_to(FOLDER).as_posix(): path
    for path in FOLDER.rglob("*")
    if path.suffix in (".md", ".toml", ".png") and path.name not in NOT_SHOWN
}
_SHELL_ONLY = re.compile(r'<!--.*?-->|<span class="shell">.*?</span>', re.DOTALL)


def guide(name: str) -> tuple[str, Markup]:
    """A page's title and body. Options go by their labels, and commands and code are folded away."""
    command = wording.COMMANDS.get(Path(name).stem)
    markdown = MarkdownIt("js-default")
    text = _SHELL_ONLY.sub("", FILES[name].read_text(encoding="utf-8"))
    tokens: list[Token] = []
    for token in markdown.parse(text):
        if token.type == "inline":
            if tokens[-1].type == "heading_open":
                tokens[-1].attrSet("id", re.sub(r"[^\w -]", "", token.content.lower()).replace(" ", "-"))
            _label_flags(token.children or (), command)
        if token.type == "fence" and re.search(r"^(import |from )?crimetrics\b", token.content, re.MULTILINE):
            summary = "In Python" if token.info == "python" else "On the command line"
            tokens += [_html(f"<details><summary>{summary}</summary>"), token, _html("</details>")]
        else:
            tokens.append(token)
    title = next((token.content for token in tokens if token.type == "inline"), name).replace("`", "")
    return title, Markup(markdown.renderer.render(tokens, markdown.options, {}))


def _label_flags(pieces: Sequence[Token], command: Command | None) -> None:
    known = wording.field_names(command)
    for piece in pieces:
        call = re.match(r"(?:(\w+) )?(--([a-z-]+).*)", piece.content) if piece.type == "code_inline" else None
        if not call or call[3].replace("-", "_") not in known:
            continue
        if not call[1]:
            piece.type, piece.content = "text", wording.plain(call[2], command)
        elif named := wording.COMMANDS.get(call[1]):
            fields = (wording.plain(each, named) for each in re.split(" (?=--)", call[2]))
            piece.type, piece.content = "text", f"“{named.title}” with {', '.join(fields)}"


def _html(content: str) -> Token:
    return Token("html_block", "", 0, content=content)
