// Kernels with the faults that CodeObject.cmake looks for.
#include <hip/hip_runtime.h>

// It loads one number at a time, into an array that is too large for registers.
__global__ void reduceRows(const float* x, const int* order, float* y) {
  float kept[512];
  for (int i = 0; i < 512; ++i) kept[i] = x[order[i * blockDim.x + threadIdx.x]];
  y[threadIdx.x] = kept[order[threadIdx.x]];
}
