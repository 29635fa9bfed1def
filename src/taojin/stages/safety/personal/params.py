from typing import Literal

from taojin.stages.section import Section

Action = Literal["mask", "leave"]


class PiiParams(Section):
    phone: Action = "mask"
    """Chinese mobile and landline numbers: mask or leave."""
    email: Action = "mask"
    """E-mail addresses: mask or leave."""
    id_card: Action = "mask"
    """Chinese ID card numbers: mask or leave."""
    bank_card: Action = "mask"
    """Bank card numbers: mask or leave."""
