"""aeon's averaging loops as plain Python around its compiled paths: a minute less to compile."""

from aeon.clustering.averaging import _ba_petitjean, _ba_subgradient, _kasba_average


def interpret(monkeypatch):
    for module, epoch in (
        (_ba_petitjean, "_ba_one_iter_petitjean"),
        (_ba_subgradient, "_ba_one_iter_subgradient"),
        (_kasba_average, "_kasba_refine_one_iter"),
    ):
        for name in epoch, "_get_alignment_path":
            monkeypatch.setattr(module, name, getattr(module, name).py_func)
