// Where Eigen 3.4 has its gpu* macros.
#pragma once

#include "../../../../../Eigen/src/Core/util/GpuHipCudaDefines.inc"
