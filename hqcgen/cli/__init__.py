"""The command line: it parses and prints, and nothing imports it."""

import sys

import click

from ..dsl import KernelError
from ..errors import HqcgenError
from .bench import bench
from .build import build
from .generate import generate
from .listing import list_everything
from .tune import status, tune
from .verify import verify


@click.group(commands=[build, generate, list_everything, verify, bench, tune, status])
@click.version_option(package_name="hqcgen")
def hqcgen() -> None:
    """Compile HQC's kernels for vector targets, and link them into a C library."""


def main() -> None:
    try:
        sys.exit(hqcgen(standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        _fail("interrupted", 130)
    except (HqcgenError, KernelError) as error:
        _fail(str(error), 1)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)


def _fail(message: str, status: int) -> None:
    click.echo(f"hqcgen: {' '.join(message.split())}", err=True)
    sys.exit(status)
