from taojin.stages.safety.harm.params import HarmParams
from taojin.stages.safety.personal.params import PiiParams
from taojin.stages.section import Section


class SafetyParams(Section):
    pii: PiiParams = PiiParams()
    harm: HarmParams = HarmParams()
