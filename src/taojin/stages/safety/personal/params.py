from typing import Any, Literal

from taojin.stages.section import Section

Action = Literal["mask", "drop", "leave"]


class PiiParams(Section):
    phone: Action = "mask"
    """Phone numbers. Each kind takes mask, drop (the whole document) or leave."""
    email: Action = "mask"
    """E-mail addresses."""
    id_card: Action = "mask"
    """Chinese ID card numbers."""
    bank_card: Action = "mask"
    """Bank card numbers."""
    ip: Action = "mask"
    """Public IP addresses."""
    passport: Action = "mask"
    """Passport numbers after a cue word."""
    licence_plate: Action = "mask"
    """Chinese licence plates."""
    iban: Action = "mask"
    """International bank account numbers."""
    ssn: Action = "mask"
    """US social security numbers."""
    wechat: Action = "mask"
    """WeChat ids after a cue word."""
    qq: Action = "mask"
    """QQ numbers after a cue word."""
    secret: Action = "mask"
    """API keys, tokens and private keys."""
    address: Action = "mask"
    """Street addresses with a house number."""
    names: Literal[True, False, "drop"] = False
    """Personal names: true masks them, famous ones too; drop drops the document."""
    names_model: str | None = None
    """A Hugging Face token classifier or its folder, in place of the shipped tagger. Needs the extra `neural`."""

    def actions(self) -> dict[str, str]:
        """What to do with each kind."""
        kinds = {kind: action for kind, action in self if not kind.startswith("names")}
        return kinds | {"name": {True: "mask", False: "leave", "drop": "drop"}[self.names]}

    def measuring(self) -> dict[str, Any]:
        """A document that is to be dropped is masked too, so the choice between the two measures nothing again."""
        sought = {kind: action != "leave" for kind, action in self.actions().items()}
        return sought | {"names_model": self.names_model if self.names else None}
