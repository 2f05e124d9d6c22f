"""Fits the weights of the co-edit and risk models. Needs scikit-learn, which wm itself does not.

    python benchmarks/fit_predictions.py REPOSITORY...

The splits and labels are those of `predictions.py`. Each split weighs the same.
"""

import sys

from sklearn.linear_model import LogisticRegression

import wm
from common import seeded
from predictions import co_edit_questions, fixed_in, splits
from wm_plugins.features.predictions.co_edits import partners_of
from wm_plugins.features.predictions.risk import fan_in_of, risk_of

FITTED_RISK_SIGNS = 5


def co_edit_examples(project, future, present):
    return [
        (partner.signs[:-1], partner.path in others)
        for path, others in co_edit_questions(future, present)
        for partner in partners_of(project, path)
    ]


def risk_examples(project, future, paths):
    fixed = fixed_in(future)
    risks = {path: risk_of(project, path, [], fan_in_of(project, path)) for path in paths}
    return [(risk.signs[:FITTED_RISK_SIGNS], path in fixed) for path, risk in risks.items()]


def fit(groups):
    """The weights, then the constant."""
    rows = [(*example, 1000 / len(group)) for group in groups for example in group]
    model = LogisticRegression(C=10, max_iter=1000).fit(*map(list, zip(*rows, strict=True)))
    return [round(float(x), 2) for x in (*model.coef_[0], *model.intercept_)]


def main():
    co_edits, risks = [], []
    for repository in sys.argv[1:]:
        for root, _, future in splits(repository, 3):
            with seeded(root) as project:
                present = set(wm.git_paths(root, "ls-files"))
                co_edits.append(co_edit_examples(project, future, present))
                risks.append(risk_examples(project, future, project.code().paths()))
    print("co-edits", fit(co_edits), "risk", fit(risks))


if __name__ == "__main__":
    main()
