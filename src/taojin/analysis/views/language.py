from functools import cached_property

import pyarrow as pa

from taojin.analysis.signals import sample_signals
from taojin.analysis.views.base import View
from taojin.stages.language.stage import judged_signals
from taojin.store.shard import Shard


class LanguageView(View):
    @cached_property
    def _signals(self) -> pa.Table:
        return judged_signals(sample_signals(self.version, Shard.measured), self._stage.params.keep)
