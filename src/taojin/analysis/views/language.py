from taojin.analysis import figures
from taojin.analysis.figures import Picture
from taojin.analysis.signals import sample_tables
from taojin.analysis.views.base import View
from taojin.stages.language.stage import judged_signals
from taojin.stages.pipeline import rebuild


class LanguageView(View):
    def limits(self) -> Picture:
        stage = rebuild(self.version.steps[-1])
        measured = (shard.measured("language") for shard in self.version.shards())
        signals = sample_tables(measured, self.version.counts.documents_in)
        return figures.distributions(judged_signals(signals, stage.params.keep), stage.limits())
