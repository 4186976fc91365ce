"""The built-in components. They reach suffice through the same hook as anyone else's."""

import suffice
from suffice_plugins.audits import thrifty
from suffice_plugins.classifiers import boosting, forest, gp, logistic, parzen, ridge, sklearn, spreading, stack
from suffice_plugins.consensus import bayes, dawid_skene, majority, precision
from suffice_plugins.estimators import dirichlet, own, probit, share, softmax, student
from suffice_plugins.features import auto, embedding, none, vectors
from suffice_plugins.losses import decisions, outputs
from suffice_plugins.oracles import llm
from suffice_plugins.regressors import blend, kriging, trees
from suffice_plugins.stopping import all as agreement
from suffice_plugins.stopping import (
    bad_luck,
    budget,
    confidence,
    cost,
    evidence,
    few_corrections,
    recent_accuracy,
    stable_predictions,
)
from suffice_plugins.utilities import (
    badge,
    bald,
    bandit,
    chapelle,
    coreset,
    correction,
    coverage,
    density,
    doubt,
    emoc,
    epis,
    gp_impact,
    gp_min_risk,
    gp_uncertainty,
    greedy,
    lc,
    margin,
    max_entropy,
    mc,
    narrowing,
    qbc,
    random,
    skactiveml,
    typiclust,
    voi,
    xpal,
    xpal_tr,
)


@suffice.hookimpl
def suffice_plugin() -> suffice.Plugin:
    return suffice.Plugin(
        api=1,
        utilities={
            "doubt": doubt.Doubt,
            "correction": correction.Correction,
            "coverage": coverage.Coverage,
            "xpal": xpal.Xpal,
            "xpal_tr": xpal_tr.XpalTr,
            "emoc": emoc.Emoc,
            "voi": voi.Voi,
            "chapelle": chapelle.Chapelle,
            "mc": mc.Mc,
            "qbc": qbc.Qbc,
            "lc": lc.LeastConfidence,
            "epis": epis.Epis,
            "emoc_fast": gp_impact.EmocFast,
            "gp_impact": gp_impact.GpImpact,
            "gp_var": gp_uncertainty.GpVar,
            "gp_unc": gp_uncertainty.GpUnc,
            "gp_min_risk": gp_min_risk.GpMinRisk,
            "density": density.Density,
            "margin": margin.Margin,
            "narrowing": narrowing.Narrowing,
            "greedy": greedy.Greedy,
            "max_entropy": max_entropy.MaxEntropy,
            "bald": bald.Bald,
            "coreset": coreset.Coreset,
            "badge": badge.Badge,
            "typiclust": typiclust.TypiClust,
            "bandit": bandit.Bandit,
            "random": random.Random,
            "skactiveml": skactiveml.Skactiveml,
        },
        classifiers={
            "stack": stack.Stack,
            "forest": forest.Forest,
            "boosting": boosting.Boosting,
            "logistic": logistic.Logistic,
            "ridge": ridge.Ridge,
            "spreading": spreading.Spreading,
            "parzen": parzen.Parzen,
            "gp": gp.GaussianProcess,
            "sklearn": sklearn.Sklearn,
            "blend": blend.Blend,
            "kriging": kriging.Kriging,
            "regression_forest": trees.RegressionForest,
            "regression_boosting": trees.RegressionBoosting,
        },
        estimators={
            "dirichlet": dirichlet.Dirichlet,
            "probit": probit.Probit,
            "own": own.Own,
            "softmax": softmax.Softmax,
            "share": share.Share,
            "student": student.Student,
        },
        stopping={
            "cost": cost.Cost,
            "few_corrections": few_corrections.FewCorrections,
            "bad_luck": bad_luck.BadLuck,
            "evidence": evidence.Evidence,
            "budget": budget.Budget,
            "stable_predictions": stable_predictions.StablePredictions,
            "confidence": confidence.Confidence,
            "recent_accuracy": recent_accuracy.RecentAccuracy,
            "all": agreement.All,
        },
        losses={
            "zero_one": decisions.ZeroOne,
            "cost_matrix": decisions.CostMatrix,
            "log": outputs.Log,
            "absolute": outputs.Absolute,
            "squared": outputs.Squared,
        },
        features={
            "auto": auto.Auto,
            "embedding": embedding.Embedding,
            "pixels": auto.Pixels,
            "vectors": vectors.Vectors,
            "none": none.AsGiven,
        },
        audits={"thrifty": thrifty.Thrifty},
        consensus={
            "bayes": bayes.Bayes,
            "majority": majority.Majority,
            "dawid_skene": dawid_skene.DawidSkene,
            "precision": precision.Precision,
        },
        oracles={"llm": llm.Llm},
    )
