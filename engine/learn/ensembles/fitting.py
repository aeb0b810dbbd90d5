"""From settings to an Ensemble, whichever the method."""

from engine.base.progress import Progress
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.learn.costs import cost_matrix
from engine.learn.ensemble_settings import MIXED, RULED
from engine.learn.ensembles.adaboost import fit_adaboost
from engine.learn.ensembles.boosting import fit_boosting
from engine.learn.ensembles.independent import fit_members, member_methods
from engine.learn.ensembles.stacking import fit_stacking
from engine.learn.methods import Settings
from engine.learn.tree_settings import TREE_TITLES
from engine.model.ensemble import Ensemble

_WITH_COMBINER = {"adaboost": fit_adaboost, "boosting": fit_boosting, "stacking": fit_stacking}


def fit_ensemble(data: Dataset, settings: Settings, sample: Sample, progress: Progress) -> Ensemble:
    method, costs = settings.method, cost_matrix(data.schema, settings)
    titles = tuple(TREE_TITLES[name] for name in member_methods(settings)) if method in MIXED else ()
    if method in RULED:
        members = fit_members(data, settings, sample, progress)
        ensemble = Ensemble(data.schema, members, method, costs=costs, member_methods=titles)
        return ensemble.with_rule(settings.rule, settings.quorum if settings.rule == "majority" else None)
    members, combiner = _WITH_COMBINER[method](data, settings, sample, progress)
    return Ensemble(data.schema, members, method, combiner=combiner, costs=costs, member_methods=titles)
