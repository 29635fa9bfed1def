from typing import Literal, get_args

ContentType = Literal["prose", "technical", "code", "verse", "post", "conversation"]
CONTENT_TYPES: tuple[ContentType, ...] = get_args(ContentType)
