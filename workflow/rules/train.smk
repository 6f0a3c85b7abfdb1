"""Train the models."""


rule train:
    """The config's models."""
    input:
        [model_file(name) for name in MODELS],


TARGETS += rules.train.input


def training_inputs(training):
    start = {"start": model_file(training.filters_from)} if training.filters_from else {}
    return {"images": TRAINING_IMAGES} | start


def model_inputs(wildcards):
    name = MODELS_BY_SLUG[wildcards.model]
    # Only the reproduction is held to the paper's fixed set of patches.
    whole = {} if name in MODELS else {"images": photographs_file("train")}
    return training_inputs(TRAINED[name]) | whole


def checkpoint_file(stem):
    # The library ignores a checkpoint of other settings or data. Its name stands for the code.
    return f"{RESULTS}/checkpoints/{stem}-{fingerprint('mrf.train')}.npz"


rule train_model:
    input:
        unpack(model_inputs),
    output:
        model=f"{RESULTS}/models/{{model}}.json",
        history=f"{RESULTS}/models/{{model}}.history.csv",
    log:
        f"{RESULTS}/logs/train_model/{{model}}.log",
    params:
        **call(
            "train:train_model",
            settings=lambda w: TRAINED[MODELS_BY_SLUG[w.model]].given,
            checkpoint=lambda w: checkpoint_file(f"models/{w.model}"),
        ),
    # Training is the longest chain of work, so it starts first.
    priority: 1
    # 32 chains keep one thread's vector lanes full. The model does not depend on the threads.
    threads: lambda w: max(TRAINED[MODELS_BY_SLUG[w.model]].settings.chains // 32, 1)
    resources:
        mem_mb=2000,
        runtime=120,
    shell:
        RUN_STAGE
