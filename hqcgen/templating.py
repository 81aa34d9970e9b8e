"""Renders the package's Jinja2 templates, which are named by their path within it."""

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

PACKAGE = Path(__file__).parent

_environment = Environment(
    loader=FileSystemLoader(PACKAGE),
    extensions=["jinja2.ext.do"],
    undefined=StrictUndefined,
    autoescape=select_autoescape(["html.j2"]),
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def _in_comment(text: object) -> str:
    """Keeps any text inside a C comment that it continues."""
    safe = re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", str(text))
    return "\n * ".join(line.rstrip("\\ ") for line in safe.splitlines()).replace(" * \n", " *\n")


_environment.filters["in_comment"] = _in_comment


def render(template: str, /, **values: object) -> str:
    return _environment.get_template(template).render(**values)


def sources(*paths: str | Path) -> dict[str, str]:
    """Files of the package, by their bare names."""
    return {Path(path).name: (PACKAGE / path).read_text() for path in paths}
