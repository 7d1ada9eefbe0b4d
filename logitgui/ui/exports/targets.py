"""The formats that a model can be exported to."""

from enum import StrEnum


class ExportTarget(StrEnum):
    PYTHON = "Python script"
    R = "R script"
    COMMAND = "Command"
    EXCEL = "Excel formula"
    JSON = "JSON"
