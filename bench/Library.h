// The back end that is timed: ours, or Eigen's own.
#pragma once

#define EIGEN_USE_GPU

namespace bench {
#if defined(BENCH_STOCK_EIGEN) || defined(BENCH_CUB)
constexpr bool kIsPeer = true;
#else
constexpr bool kIsPeer = false;
#endif
}  // namespace bench

#if defined(BENCH_STOCK_EIGEN)
#include <stdexcept>
#include <unsupported/Eigen/CXX11/Tensor>

#define EIGEN_GPU_RUNTIME_CHECK(expr) bench::throwUnless((expr), #expr)

namespace bench {

inline void throwUnless(cudaError_t status, const std::string& call) {
  if (status != cudaSuccess) throw std::runtime_error(call + ": " + cudaGetErrorString(status));
}

inline void throwOnGpuErrors() {}

}  // namespace bench
#else
#include <contrib/Eigen/Tensor>

namespace bench {

inline void throwOnGpuErrors() {
  Eigen::setGpuErrorHandler([](const Eigen::GpuError& error) { throw error; });
}

}  // namespace bench
#endif
