// What nvcc gives every .cu file: the runtime's API and the language of kernels.
#pragma once

#include "cuda_runtime_api.h"
#include "eigen_gpu_emulator/kernel_language.h"
#include "eigen_gpu_emulator/launch.h"
#include "eigen_gpu_emulator/typed_calls.h"
