import pytest

from harness_spec.parsing.nodes import ABSENT, Text
from harness_spec.parsing.yaml_reader import read_yaml


@pytest.mark.parametrize("source", ["[a, b]", "a: b", "a"])
def test_iterating_over_a_node_is_an_error_and_not_an_endless_loop(source):
    root = read_yaml(Text("a.yaml", source)).root
    for node in (root, root["missing"]):
        with pytest.raises(TypeError):
            iter(node)
    with pytest.raises(TypeError):
        _ = ABSENT in root
