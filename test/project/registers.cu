// One kernel, written with and without assertions.
#include <contrib/Eigen/src/Runtime/Assert/DeviceAssert.h>

template <bool Asserts>
__device__ void weightedSum(const float* x, const int* picks, int count, int size, float* out) {
  float sum = 0;
  for (int i = static_cast<int>(threadIdx.x); i < count; i += static_cast<int>(blockDim.x)) {
    const int pick = picks[i];
    if constexpr (Asserts) EIGEN_GPU_ASSERT(pick >= 0 && pick < size, pick, size, i, sum);
    sum += x[pick] * static_cast<float>(size - i);
  }
  if constexpr (Asserts) EIGEN_GPU_ASSERT(sum < 1e6f, sum);
  out[threadIdx.x] = sum;
}

extern "C" __global__ void asserting(const float* x, const int* picks, int count, int size, float* out) {
  weightedSum<true>(x, picks, count, size, out);
}

extern "C" __global__ void plain(const float* x, const int* picks, int count, int size, float* out) {
  weightedSum<false>(x, picks, count, size, out);
}
