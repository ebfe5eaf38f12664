"""A removal leaves no empty folder behind."""

from harness_spec.edit.write.transaction import write_all


def test_a_folder_goes_with_its_last_file(tmp_path):
    for path in ("a/b/gone.md", "c/gone.md", "c/stays.md"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).touch()

    write_all(str(tmp_path), {str(path.resolve()): None for path in tmp_path.rglob("gone.md")}, {})

    assert sorted(path.name for path in tmp_path.rglob("*")) == ["c", "stays.md"]
