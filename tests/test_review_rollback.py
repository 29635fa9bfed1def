from taojin.analysis.review.labels import Labels, Sample


def test_labels_outlive_a_rollback_of_their_file(tmp_path):
    sample, path = Sample(id="s", version="v", seed=0, draws=[]), tmp_path / "me.jsonl"
    Labels(tmp_path).save("me", sample, [(("keep", "a"), "keep")])
    earlier = path.read_bytes()
    still_open = Labels(tmp_path)
    still_open.save("me", sample, [(("keep", "b"), "drop")])
    path.write_bytes(earlier)
    still_open.save("me", sample, [(("keep", "c"), "drop")])
    path.unlink()
    assert [key for _, key in Labels(tmp_path).standing] == ["a", "b", "c"]
    assert path.exists()
