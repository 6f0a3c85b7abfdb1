"""Add noise, denoise with each method, and score the results."""

DENOISED = FILES / "denoised/{protocol}-{sigma}/{method}/{batch}"


use rule local_job as add_noise with:
    input:
        photographs=FILES.photographs("test"),
    output:
        noisy=FILES / "noisy/{protocol}-{sigma}.npz",
    log:
        FILES.log("add_noise/{protocol}-{sigma}"),
    params:
        **call(
            "shared.denoising.noise:add_noise",
            protocol=lambda w: w.protocol,
            sigma=lambda w: float(w.sigma),
        ),


use rule job as learn_dictionary with:
    input:
        photographs=FILES.photographs("train"),
    output:
        dictionary=FILES / "nlsc/dictionary-{sigma}.npy",
    log:
        FILES.log("learn_dictionary/{sigma}"),
    params:
        **call("shared.denoising.dictionary:learn_dictionary", sigma=lambda w: float(w.sigma)),


def method_of(wildcards):
    return PLAN.method(wildcards.protocol, float(wildcards.sigma), wildcards.method)[1]


use rule job as denoise_batch with:
    input:
        unpack(lambda w: method_of(w).inputs),
        noisy=rules.add_noise.output.noisy,
    output:
        restored=DENOISED + ".npz",
        record=DENOISED + ".json",
    log:
        FILES.log("denoise_batch/{protocol}-{sigma}/{method}/{batch}"),
    params:
        **call(
            lambda w: method_of(w).stage,
            lambda w: method_of(w).settings,
            depends=lambda w: method_of(w).depends,
            images=lambda w: PLAN.batches[int(w.batch)],
            sigma=lambda w: float(w.sigma),
        ),
    resources:
        mem_mb=2000,
        runtime=60,


use rule local_job as score_method with:
    input:
        photographs=FILES.photographs("test"),
        restored=expand(DENOISED + ".npz", batch=range(len(PLAN.batches)), allow_missing=True),
        records=expand(DENOISED + ".json", batch=range(len(PLAN.batches)), allow_missing=True),
    output:
        scores=FILES / "scores/{protocol}-{sigma}/{method}.csv",
    log:
        FILES.log("score_method/{protocol}-{sigma}/{method}"),
    params:
        **call(
            "shared.denoising.scores:score_method",
            labels=lambda w: {
                "protocol": w.protocol,
                "sigma": float(w.sigma),
                "method": PLAN.method(w.protocol, float(w.sigma), w.method)[0],
            },
        ),


use rule local_job as gather_scores with:
    input:
        parts=PLAN.score_files(),
    output:
        whole=FILES.listed_scores,
    log:
        FILES.log("gather_scores"),
    params:
        **call("shared.reporting.gather:concatenate", note=PLAN.note),


use rule gather_scores as gather_all_scores with:
    input:
        parts=PLAN.all_score_files,
    output:
        whole=FILES / "denoising.csv",
    log:
        FILES.log("gather_all_scores"),
