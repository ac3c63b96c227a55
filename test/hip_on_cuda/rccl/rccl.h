// RCCL has NCCL's names.
#pragma once

#include <nccl.h>
