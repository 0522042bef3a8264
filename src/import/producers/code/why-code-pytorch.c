/* What PyTorch's profiler records: its Python wrappers, its operators and the calls of CUDA. */
#include "why-code-rules-private.h"

static const WhyCodeRule python[] = {
    IS(PROFILER, "torch/profiler/*"),
    WAITS(SERVICE, GPU, "torch/cuda/*:synchronize"),
    WAITS(SERVICE, RANKS, "torch/distributed/distributed_c10d.py:*barrier"),
    WAITS(SERVICE, DATA,
          "torch/utils/data/dataloader.py:_get_data|torch/utils/data/dataloader.py:_try_get_data"),
    IS(SERVICE, "torch/serialization.py:save|torch/serialization.py:load|torch/cuda/*:empty_cache|"
                "torch/nn/modules/module.py:*state_dict|torch/nn/utils/clip_grad.py:clip_*|"
                "torch/distributed/checkpoint/*|torch/_dynamo/convert_frame.py:_compile|"
                "torch/utils/data/_utils/collate.py:default_collate|torch/utils/tensorboard/*"),
    IS(DISPATCH, "torch/nn/modules/*|torch/nn/parallel/*|torch/autograd/*|"
                 "torch/_tensor.py:backward|torch/_ops.py:*|torch/_dynamo/eval_frame.py:*|"
                 "torch/fx/*|torch/utils/_*"),
    IS(INTERNAL, "torch/*"),
    END_OF_RULES,
};

static const WhyCodeRule annotations[] = {
    WAITS(SERVICE, DATA, "enumerate(DataLoader)#_MultiProcessing*"),
    WAITS(SERVICE, RANKS, "gloo:*"),
    IS(DISPATCH, "ProfilerStep|nn.Module: *|DistributedDataParallel.forward|autograd::engine::*|"
                 "CompiledFunction*|Torch-Compiled Region*|## Call CompiledFxGraph *"),
    IS(SERVICE, "aten::*|c10d::*|torch::autograd::*|*Backward|*Backward0|*Backward1"),
    END_OF_RULES,
};

static const WhyCodeRule operators[] = {
    IS(DISPATCH, "forward|<backward op>"),
    IS(INTERNAL, "record_param_comms|detach"),
    IS(SERVICE, "*"),
    END_OF_RULES,
};

static const WhyCodeRule runtime[] = {
    WAITS(SERVICE, GPU, "*Synchronize*|*Memcpy*"),
    IS(SERVICE, "*"),
    END_OF_RULES,
};

static const WhyCodeRule overhead[] = {IS(PROFILER, "*"), END_OF_RULES};

#define KINETO .signs = "PyTorch Profiler|ProfilerStep|cpu_op|cuda_runtime|cudaLaunchKernel"

const WhyCodeScope why_pytorch_scopes[] = {
    {WHY_OF_BOTH, .form = WHY_NAME_PYTHON, .rules = python},
    /* Before 2022, annotations and operators were both in Operator. */
    {WHY_OF_SLICES, KINETO, .categories = "user_annotation|python_function|cpu_op|Operator",
     .rules = annotations},
    {WHY_OF_SLICES, .categories = "cpu_op", .rules = operators},
    {WHY_OF_SLICES, KINETO, .categories = "cuda_runtime|cuda_driver|Runtime", .rules = runtime},
    {WHY_OF_SLICES, KINETO, .categories = "overhead", .rules = overhead},
    {0},
};
