// RCCL has NCCL's names.
#pragma once

#include "../hip/hip_runtime.h"
#include "../nccl.h"
