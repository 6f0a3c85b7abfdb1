"""Add noise, denoise with each method, and score the results."""


rule denoise:
    """Every method's scores on every test image."""
    input:
        f"{RESULTS}/denoising.csv",


TARGETS += rules.denoise.input


rule baselines:
    """The scores of the methods that are not MRFs, which need no trained model."""
    input:
        score_files([name for name in METHODS if "function" in METHODS[name].settings]),


rule add_noise:
    input:
        photographs=photographs_file("test"),
    output:
        noisy=f"{RESULTS}/noisy/{{protocol}}-{{sigma}}.npz",
    log:
        f"{RESULTS}/logs/add_noise/{{protocol}}-{{sigma}}.log",
    params:
        **call("noise:add_noise", protocol=lambda w: w.protocol, sigma=lambda w: float(w.sigma)),
    resources:
        mem_mb=2000,
        runtime=10,
    shell:
        RUN_STAGE


rule learn_dictionary:
    input:
        photographs=photographs_file("train"),
    output:
        dictionary=f"{RESULTS}/nlsc/dictionary-{{sigma}}.npy",
    log:
        f"{RESULTS}/logs/learn_dictionary/{{sigma}}.log",
    params:
        **call("dictionary:learn_dictionary", sigma=lambda w: float(w.sigma)),
    resources:
        mem_mb=2000,
        runtime=30,
    shell:
        RUN_STAGE


def method_of(wildcards):
    name = METHODS_BY_SLUG[wildcards.method]
    listed = name in METHODS and (wildcards.protocol, float(wildcards.sigma)) in CONDITIONS
    return (METHODS if listed else ALL_METHODS)[name]


rule denoise_batch:
    input:
        unpack(lambda w: method_of(w).inputs),
        noisy=rules.add_noise.output.noisy,
    output:
        restored=f"{RESULTS}/denoised/{{protocol}}-{{sigma}}/{{method}}/{{batch}}.npz",
        record=f"{RESULTS}/denoised/{{protocol}}-{{sigma}}/{{method}}/{{batch}}.json",
    log:
        f"{RESULTS}/logs/denoise_batch/{{protocol}}-{{sigma}}/{{method}}/{{batch}}.log",
    params:
        **call(
            lambda w: method_of(w).stage,
            lambda w: method_of(w).settings,
            depends=lambda w: method_of(w).depends,
            images=lambda w: BATCHES[int(w.batch)],
            sigma=lambda w: float(w.sigma),
        ),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    shell:
        RUN_STAGE


rule score_method:
    input:
        photographs=photographs_file("test"),
        restored=expand(
            rules.denoise_batch.output.restored, batch=range(len(BATCHES)), allow_missing=True
        ),
        records=expand(
            rules.denoise_batch.output.record, batch=range(len(BATCHES)), allow_missing=True
        ),
    output:
        scores=f"{RESULTS}/scores/{{protocol}}-{{sigma}}/{{method}}.csv",
    log:
        f"{RESULTS}/logs/score_method/{{protocol}}-{{sigma}}/{{method}}.log",
    params:
        **call(
            "scores:score_method",
            labels=lambda w: {
                "protocol": w.protocol,
                "sigma": float(w.sigma),
                "method": METHODS_BY_SLUG[w.method],
            },
        ),
    resources:
        mem_mb=1000,
        runtime=10,
    shell:
        RUN_STAGE


rule gather_scores:
    input:
        parts=score_files(METHODS),
    output:
        whole=LISTED_SCORES,
    log:
        f"{RESULTS}/logs/gather_scores.log",
    params:
        **call("gather:concatenate", note=NOTE),
    resources:
        mem_mb=1000,
        runtime=10,
    shell:
        RUN_STAGE


use rule gather_scores as gather_all_scores with:
    input:
        parts=list(
            dict.fromkeys(
                score_files(METHODS) + [score_file(*run) for run in (BEYOND.runs if BEYOND else [])]
            )
        ),
    output:
        whole=f"{RESULTS}/denoising.csv",
    log:
        f"{RESULTS}/logs/gather_all_scores.log",
