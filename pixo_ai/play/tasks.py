"""The tasks that people can be studied on. The server and the report find each one's own parts here."""

from typing import NamedTuple

from pixo_ai.play.materials import Materials
from pixo_ai.play.reports.board import BoardReport
from pixo_ai.play.reports.reveal import RevealReport
from pixo_ai.play.reports.study import StudyReport
from pixo_ai.play.studies.board import BoardStudy
from pixo_ai.play.studies.reveal import RevealMaterials, RevealStudy
from pixo_ai.play.studies.study import Study
from pixo_ai.play.table.materials import BoardMaterials


class StudiedTask(NamedTuple):
    """What a task brings to a study: what it is played with, what happens in a trial, and how that is scored."""

    materials: type[Materials]
    study: type[Study]
    report: type[StudyReport]


TASKS = {
    BoardMaterials.task: StudiedTask(BoardMaterials, BoardStudy, BoardReport),
    RevealMaterials.task: StudiedTask(RevealMaterials, RevealStudy, RevealReport),
}
TABLE_TASK = BoardMaterials.task  # the default, and the only one that is also played outside a study
