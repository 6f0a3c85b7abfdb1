"""Train the models."""


def model_inputs(wildcards):
    name, training = by_slug(PLAN.trained, wildcards.model)
    # Only the reproduction is held to the paper's fixed set of patches.
    images = PLAN.training_images if name in PLAN.models else FILES.photographs("train")
    return training.inputs(FILES, images)


use rule job as train_model with:
    input:
        unpack(model_inputs),
    output:
        model=FILES / "models/{model}.json",
        history=FILES / "models/{model}.history.csv",
    log:
        FILES.log("train_model/{model}"),
    params:
        **call(
            "shared.train:train_model",
            lambda w: by_slug(PLAN.trained, w.model)[1].arguments(FILES, f"models/{w.model}"),
        ),
    # Training is the longest chain of work, so it starts first.
    priority: 1
    # 32 chains keep one thread's vector lanes full. The model does not depend on the threads.
    threads: lambda w: max(by_slug(PLAN.trained, w.model)[1].settings.chains // 32, 1)
    resources:
        mem_mb=2000,
        runtime=120,
