// Which operations the benchmark has for which types.
#pragma once

#include "Maps.h"
#include "Movement.h"
#include "Products.h"
#include "Reductions.h"

namespace bench {

using f16_t = Eigen::half;
using bf16_t = Eigen::bfloat16;
using f32_t = float;
using f64_t = double;
using c64_t = std::complex<float>;
using c128_t = std::complex<double>;
using bool_t = bool;
using i8_t = std::int8_t;
using u8_t = std::uint8_t;
using i16_t = std::int16_t;
using i32_t = std::int32_t;
using i64_t = std::int64_t;

// Those that stock Eigen can run on a GPU too, at the ranks that its users would write.
template <typename T>
Measurement runShared(const Workload& w, Harness& harness) {
  if constexpr (std::is_same_v<T, float> || std::is_same_v<T, f16_t>) {
    if (w.op == "slice") return timeSlice<T>(w, harness);
    if (w.op == "pad") return timePad<T>(w, harness);
    if (w.op == "concat") return timeConcatenate<T>(w, harness);
    if (w.op == "patches") return timeImagePatches<T>(w, harness);
  }
  if constexpr (std::is_same_v<T, float>) {  // stock Eigen convolves no other type
    if (w.op == "convolve") return timeConvolution<T>(w, harness);
  }
  if constexpr (!std::is_same_v<T, bool> && !kIsComplex<T>) {
    if (w.op == "matmul") return timeProduct<T>(w, harness);
  }
  throw Unsupported("there is no " + w.op + " of " + w.type);
}

#if defined(BENCH_STOCK_EIGEN)
template <typename T>
Measurement run(const Workload& w, Harness& harness) {
  return runShared<T>(w, harness);
}
#else
template <typename T>
Measurement run(const Workload& w, Harness& harness) {
  if (w.op == "shuffle") return timeShuffle<T>(w, harness);
  if constexpr (std::is_same_v<T, bool>) {
    if (w.op == "any") return timeAny<T>(w, harness);
  } else {
    if (w.op == "sum") return timeSum<T>(w, harness);
    if (w.op == "mean") return timeMean<T>(w, harness);
    if (w.op == "fma") return timeMultiplyAdd<T>(w, harness);
    if (w.op == "sqdist") return timeSquaredDistance<T>(w, harness);
    if (w.op == "cumsum") return timeCumsum<T>(w, harness);
    if constexpr (kIsComplex<T>) {
      if (w.op == "fft") return timeFft<T>(w, harness);
    } else {
      if (w.op == "max") return timeMax<T>(w, harness);
      if (w.op == "argmax") return timeArgmax<T>(w, harness);
    }
    if constexpr (!kIsComplex<T> && !std::is_integral_v<T>) {
      if (w.op == "biasrelu") return timeBiasRelu<T>(w, harness);
      if (w.op == "softmax") return timeSoftmax<T>(w, harness);
      if (w.op == "layernorm") return timeLayerNorm<T>(w, harness);
      if (w.op == "contribsoftmax") return timeContribSoftmax<T>(w, harness);
      if (w.op == "variance") return timeVariance<T>(w, harness);
      if (w.op == "checkedsum") return timeCheckedSum<T>(w, harness);
    }
  }
  return runShared<T>(w, harness);
}
#endif

template <typename T>
bool registerType(const char* name) {
  return runnersByType().emplace(name, &run<T>).second;
}

}  // namespace bench
