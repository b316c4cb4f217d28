"""`pixo report`."""

from argparse import Namespace

from pixo_ai.cli.terminal import say, show_table
from pixo_ai.play.merging import write_report


def report(options: Namespace) -> None:
    run, sections = write_report(options.folders, options.out)
    for section in [section for section in sections if section.is_printed] or sections[:1]:
        show_table(section.table)
    say("\n".join([*(f"note: {caveat}" for caveat in run.results["caveats"]), repr(run)]))
