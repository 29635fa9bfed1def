from taojin.stages.section import Section


class DecontaminateParams(Section):
    placeholder: bool = True
    """To be replaced by the real ones."""
