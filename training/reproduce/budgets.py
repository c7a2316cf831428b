"""How much searching a reproduction does."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Budget:
    """The defaults are the papers' settings, apart from the folds, which the papers do not have."""

    name: str = "paper"
    folds: int = 10

    hidden_sizes: tuple[int, ...] = tuple(range(2, 22))
    swarm_sizes: tuple[int, ...] = (10, 20, 30, 40, 50, 100)
    full_grid: bool = True
    """Every hidden size with every swarm, rather than each varied with the other at the paper's choice."""
    bp_repeats: int = 10
    pso_repeats: int = 5
    pso_iterations: int = 2000
    splits: int = 15

    populations: tuple[int, ...] = (20, 40, 60, 80, 100)
    tuning_iterations: int = 500
    fold_population: int | None = None
    """The population within folds; None is the paper's choice for each optimiser."""
    shortcuts: bool = True


PAPER = Budget()
QUICK = replace(PAPER, name="quick", folds=5, full_grid=False, pso_repeats=2, tuning_iterations=3, fold_population=20)
BUDGETS = {budget.name: budget for budget in (QUICK, PAPER)}

_SETTINGS = {
    "ggbfs": {
        "hidden_sizes": "Hidden neurons tried",
        "swarm_sizes": "Swarm sizes tried",
        "full_grid": "Every hidden size is tried with every swarm",
        "bp_repeats": "Runs per BP candidate",
        "pso_repeats": "Runs per PSO candidate",
        "pso_iterations": "PSO iterations, at most",
        "splits": "Random splits",
    },
    "rha": {"populations": "Populations tried", "tuning_iterations": "Iterations per search"},
}


def against_the_paper(budget: Budget, family: str) -> list[dict[str, str]]:
    """The family's settings in this budget and in its paper, as table rows."""

    def shown(value: object) -> str:
        if isinstance(value, tuple):
            unbroken = len(value) > 2 and value == tuple(range(value[0], value[-1] + 1))
            return f"{value[0]}–{value[-1]}" if unbroken else ", ".join(map(str, value))
        return ("yes" if value else "no") if isinstance(value, bool) else str(value)

    rows = []
    for field, label in _SETTINGS[family].items():
        ours, theirs = shown(getattr(budget, field)), shown(getattr(PAPER, field))
        rows.append({"Setting": label, "Here": ours, "Paper": theirs, "Shortened": shown(ours != theirs)})
    return rows
