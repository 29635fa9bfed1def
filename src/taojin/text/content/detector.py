import pyarrow as pa


def detect_content_types(texts: pa.Array) -> pa.Array:
    return pa.repeat("prose", len(texts))
