from taojin.stages.safety.personal.params import PiiParams
from taojin.stages.section import Section


class SafetyParams(Section):
    pii: PiiParams = PiiParams()
