// -*- C++ -*-
// Where Eigen 5 has its gpu* macros. Ours are functions of the same names, which stay defined.
#pragma once

#include "../../../../../contrib/Eigen/src/Runtime/GpuApi.h"

#if !defined(gpu_assert)
#define gpu_assert(condition) eigen_assert(condition)
#endif
