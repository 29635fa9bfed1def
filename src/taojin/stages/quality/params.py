from taojin.stages.section import Section


class QualityParams(Section):
    placeholder: bool = True
    """To be replaced by the real ones."""
