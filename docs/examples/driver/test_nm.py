import pytest

import nm


def test_learn_commits_a_neuron(neuromem):
    nm.NeuroMem().learn([11, 11], 55)
    neuromem.run("expect neuron 1 state committed cat 55")


def test_classify_gives_the_nearest(neuromem):
    neuromem.run("vector 11 11\nwrite CAT 33\nvector 15 15\nwrite CAT 55")
    assert nm.NeuroMem().classify([12, 12]) == 33


def test_missing_board_is_noticed(neuromem):
    neuromem.fault("no-board")
    with pytest.raises(OSError):
        nm.NeuroMem()
