"""The MRFs' log-likelihood rates by annealed importance sampling, beside the MCGSM's."""

from mrf_workflow.shared.planning.jobs import slug

if PLAN.chapter.rated:
    LIKELIHOOD = PLAN.config["likelihood"]
    RATED = {slug(name): model.given(name=name) for name, model in PLAN.chapter.rated.items()}

    use rule job as anneal_field with:
        input:
            unpack(lambda w: RATED[w.model].inputs),
        output:
            estimates=FILES / "likelihood/normalisers/{model}/{side,[0-9]+}.csv",
        log:
            FILES.log("anneal_field/{model}/{side}"),
        params:
            **call(
                "chapter.likelihood.annealing:anneal_field",
                lambda w: RATED[w.model].settings | PLAN.chapter.tori[w.side],
                depends=lambda w: RATED[w.model].depends,
                burn_in=LIKELIHOOD["burn_in"],
                seed=LIKELIHOOD["seed"],
            ),
        resources:
            mem_mb=2000,
            runtime=60,

    use rule job as sum_potentials with:
        input:
            unpack(lambda w: RATED[w.model].inputs),
            images=PLAN.chapter.dequantised,
        output:
            rates=FILES / "likelihood/potentials/{model}.csv",
        log:
            FILES.log("sum_potentials/{model}"),
        params:
            **call(
                "chapter.likelihood.potentials:sum_potentials",
                lambda w: RATED[w.model].settings,
                depends=lambda w: RATED[w.model].depends,
            ),

    use rule local_job as tabulate_likelihood with:
        input:
            estimates=expand(rules.anneal_field.output.estimates, model=RATED, side=PLAN.chapter.tori),
            potentials=expand(rules.sum_potentials.output.rates, model=RATED),
            exact=PLAN.chapter.grey_rates,
        output:
            rates=FILES / "likelihood.csv",
            summary=list(FILES.table("likelihood").values()),
            normalisers=list(FILES.table("normalisers").values()),
        log:
            FILES.log("tabulate_likelihood"),
        params:
            **call("chapter.likelihood.tables:tabulate", note=PLAN.note),
