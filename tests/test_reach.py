import pytest

from taojin.text.reach import hash_reachable

FILES = {
    "work/kernel.py": "import numpy\nfrom pack.parts import (\n    first,  # a module\n)\nfrom pack.leaf import cache",
    "work/unrelated.py": "import pack.work.kernel",
    "parts/__init__.py": "",
    "parts/first.py": "def late():\n    import pack.second",
    "parts/table.toml": "",
    "second.py": "from pack.parts.first import late",
    "leaf.py": "from pack.beyond import path",
    "beyond.py": "",
}


def hash_with_edit(package, edited):
    for name, source in FILES.items():
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).write_text(source + "\n# edited" * (name == edited))
    return hash_reachable(package / "work/kernel.py", package, leaf=package / "leaf.py")


@pytest.mark.parametrize("edited", FILES)
def test_a_kernel_is_compiled_again_only_for_what_it_can_reach(tmp_path, edited):
    is_same = hash_with_edit(tmp_path / "a/pack", None) == hash_with_edit(tmp_path / "b/pack", edited)
    assert is_same == (edited in ("work/unrelated.py", "beyond.py"))
