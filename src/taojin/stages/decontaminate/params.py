from pydantic import Field

from taojin.stages.section import OneOrMore, Section, Share


class DecontaminateParams(Section):
    benchmarks: OneOrMore[str] = Field(default=[])
    """Test sets: files, folders or globs, in any format that ingest reads. With none, nothing is checked."""
    question_field: str | None = None
    """The field that holds the question. null: find it by its usual names."""
    choice_fields: OneOrMore[str] = Field(default=[])
    """The field that lists the choices, or one field for each. Empty: find them by their usual names."""
    answer_field: str | None = None
    """The field that holds the answer. null: find it by its usual names."""
    max_test_overlap: Share = 0.7
    """Share of a test item that the document holds in one place."""
