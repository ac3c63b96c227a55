// Reductions: Eigen's, the statistics that we add, and the expressions that broadcast them back, such as softmax.
#pragma once

#include "OneAxis.h"
#include "Softmax.h"
#if EIGEN_GPU_HAS_KERNELS
#include "FuseTotals.h"
#endif
