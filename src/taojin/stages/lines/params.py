from taojin.stages.section import Section


class LinesParams(Section):
    placeholder: bool = True
    """To be replaced by the real ones."""
