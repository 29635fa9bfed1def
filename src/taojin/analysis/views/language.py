from taojin.analysis import figures
from taojin.analysis.figures import Picture
from taojin.analysis.signals import sample_signals
from taojin.analysis.views.base import View
from taojin.stages.language.stage import judged_signals
from taojin.stages.pipeline import rebuild


class LanguageView(View):
    def limits(self) -> Picture:
        stage = rebuild(self.version.steps[-1])
        return figures.distributions(judged_signals(sample_signals(self.version), stage.params.keep), stage.limits())
