// -*- C++ -*-
// Where Eigen 5 has its gpu* macros. Ours are functions of the same names, which stay defined.
#pragma once

// clang-format off
#include "../../../../../contrib/Eigen/src/Runtime/HideMacros.h"
#include "../../../../../contrib/Eigen/src/Runtime/Vendor/GpuApi.h"
#include "../../../../../contrib/Eigen/src/Runtime/RestoreMacros.h"
// clang-format on

#if !defined(gpu_assert)
#define gpu_assert(condition) eigen_assert(condition)
#endif
