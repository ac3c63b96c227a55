// Which operations the benchmark has for which types.
#pragma once

#include "Maps.h"
#include "Movement.h"
#include "Products.h"
#include "Reductions.h"
#include "ViewReductions.h"
#if !defined(BENCH_STOCK_EIGEN)
#include "Gather.h"
#endif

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

#if defined(BENCH_STOCK_EIGEN)
// It compiles slowly, and so has only the types that the tables name for each operation.
template <typename T, typename... Named>
constexpr bool kHas = (std::is_same_v<T, Named> || ...);
#else
template <typename T, typename... Named>
constexpr bool kHas = true;
#endif

#if defined(BENCH_WITHOUT_VIEWS)
constexpr bool kHasViews = false;
#else
constexpr bool kHasViews = true;
#endif

template <typename T>
Measurement run(const Workload& w, Harness& harness) {
  constexpr bool kNumber = !std::is_same_v<T, bool>;
  constexpr bool kOrdered = kNumber && !kIsComplex<T>;
  constexpr bool kFloating = kOrdered && !std::is_integral_v<T>;
  if constexpr (kHas<T, f32_t, f16_t>) {
    if (w.op == "shuffle") return timeShuffle<T>(w, harness);
  }
  if constexpr (kNumber) {
    if (w.op == "sum") return timeSum<T>(w, harness);
  } else {
    if (w.op == "any") return timeAny<T>(w, harness);
  }
  if constexpr (kNumber && kHas<T, f32_t>) {
    if (w.op == "mean") return timeMean<T>(w, harness);
    if (w.op == "fma") return timeMultiplyAdd<T>(w, harness);
    if (w.op == "sqdist") return timeSquaredDistance<T>(w, harness);
    if (w.op == "cumsum") return timeCumsum<T>(w, harness);
  }
  if constexpr (kOrdered && kHas<T, f32_t, f16_t, i32_t>) {
    if (w.op == "max") return timeMax<T>(w, harness);
    if (w.op == "argmax") return timeArgmax<T>(w, harness);
    if (w.op == "matmul") return timeProduct<T>(w, harness);
  }
  if constexpr (kFloating) {
    if (w.op == "biasrelu") return timeBiasRelu<T>(w, harness);
  }
  if constexpr (kFloating && kHas<T, f32_t>) {
    if (w.op == "softmax") return timeSoftmax<T>(w, harness);
    if (w.op == "layernorm") return timeLayerNorm<T>(w, harness);
  }
  constexpr bool kRowMajor = kLayout == Eigen::RowMajor;  // the rest have no twins
  if constexpr (kRowMajor && (std::is_same_v<T, f32_t> || std::is_same_v<T, f16_t>)) {
    if (w.op == "slice") return timeSlice<T>(w, harness);
    if (w.op == "pad") return timePad<T>(w, harness);
    if (w.op == "concat") return timeConcatenate<T>(w, harness);
    if (w.op == "patches") return timeImagePatches<T>(w, harness);
  }
  if constexpr (kRowMajor && std::is_same_v<T, f32_t>) {
    if (w.op == "convolve") return timeConvolution<T>(w, harness);
  }
#if !defined(BENCH_STOCK_EIGEN)
  if constexpr (kRowMajor && kIsComplex<T>) {
    if (w.op == "fft") return timeFft<T>(w, harness);
  }
  if constexpr (kRowMajor && std::is_same_v<T, f32_t>) {
    if (w.op == "shuffleadd") return timeShuffle<T, true>(w, harness);
    if (w.op == "centre") return timeCentre<T>(w, harness);
  }
  constexpr bool kViewed = std::is_same_v<T, f32_t> || std::is_same_v<T, f16_t> || std::is_same_v<T, u8_t>;
  if constexpr (kRowMajor && kViewed && kHasViews) {
    if (w.op == "floatsum") return timeSumAsFloats<T, false>(w, harness);
    if (w.op == "transposedsum") return timeSumAsFloats<T, true>(w, harness);
    if (w.op == "reversedsum") return timeSumOfReversedAxes<T>(w, harness);
    if constexpr (kFloating) {
      if (w.op == "transposedcumsum") return timeCumsumOfTranspose<T>(w, harness);
      if (w.op == "affinenorm") return timeLayerNorm<T, true>(w, harness);
    }
    if (w.op == "gather") return timeGather<T>(w, harness);
    if (w.op == "weightedsum") return timeWeightedSum<T>(w, harness);
    if (w.op == "slicesum") return timeSumOfSlice<T>(w, harness);
  }
  if constexpr (kFloating) {
    if (w.op == "contribsoftmax") return timeContribSoftmax<T>(w, harness);
    if (w.op == "variance") return timeVariance<T>(w, harness);
    if (w.op == "checkedsum") return timeCheckedSum<T>(w, harness);
  }
#endif
  throw Unsupported("there is no " + w.op + " of " + w.type);
}

template <typename T>
bool registerType(const char* name) {
  return runnersByType().emplace(name, &run<T>).second;
}

}  // namespace bench
