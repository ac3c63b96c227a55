// bincount and histogram: which bin an element is in, and their work on the CPU devices.
#pragma once

#include "../../Lowering/Applied.h"
#include "../../Lowering/Functors/DeviceReducers.h"
#include "../../Primitives/Index/CheckIndex.h"
#include "../../Primitives/Index/FastDivisor.h"

namespace Eigen::internal::gpu {

// Both operations have binOf(), a functor that gives an element's bin, or the number of bins if it is in none.
template <typename Op, typename Operand>
void countOnCpu(const Op& op, DenseIndex* counts, const Operand& operand) {
  const auto values = coefficientsOf<ScalarOf<Operand>>(operand);
  const auto binOf = op.binOf();
  for (Index i = 0; i < op.elements; ++i) {
    if (const Index bin = binOf(values[i]); bin < op.bins) ++counts[bin];
  }
}

struct BincountOp {
  using Scalar = DenseIndex;
  static constexpr int kRank = 1;
  static constexpr bool kAsserts = true;

  template <std::size_t Rank>
  Shape<1> measure(ShapeCheck& check, bool /*row_major*/, const std::array<Index, Rank>& shape) {
    elements = countElements(shape);
    check.require(bins > 0 || (bins == 0 && elements == 0), "bincount has ", bins, " bins for ", elements, " indices");
    return Shape<1>{bins};
  }

  auto fields() const { return referencesTo(bins, elements); }
  CheckedIndex binOf() const { return {bins, call}; }

  template <typename Operand>
  void onCpu(Scalar* counts, Index /*size*/, const Operand& operand) const {
    countOnCpu(*this, counts, operand);
  }

  Index bins;
  const Place* call;
  Index elements = 0;
};

// The edges are NumPy's: evenly spaced in double, and then rounded to float for data no wider than that.
template <typename T>
struct BinOfValue {
  using Edge = std::conditional_t<std::is_same_v<Compared<T>, float>, float, double>;

  EIGEN_GPU_HOST_DEVICE Edge edge(Index bin) const {
    return static_cast<Edge>(roundedProduct(static_cast<double>(bin), width) + low);
  }

  EIGEN_GPU_HOST_DEVICE Index operator()(const T& value) const {
    const auto x = static_cast<Edge>(value);
    const Edge place = (x - quick.low) * quick.bins_per_unit, whole = std::floor(place);
    if (place >= 0 && place < quick.bins && std::fabs(place - whole - Edge(0.5)) < quick.reach)
      return static_cast<int>(whole);
    return nearAnEdge(x);
  }

  EIGEN_GPU_HOST_DEVICE_OUT_OF_LINE Index nearAnEdge(Edge x) const {
    if (!(x >= static_cast<Edge>(low) && x <= static_cast<Edge>(high))) return bins;
    auto bin = static_cast<Index>(clampTo((x - low) * bins_per_unit, 0.0, static_cast<double>(bins - 1)));
    while (bin > 0 && x < edge(bin)) --bin;
    while (bin + 1 < bins && x >= edge(bin + 1)) ++bin;
    return bin;
  }

  Index bins;
  double low, high, width, bins_per_unit;

  // No rounding, of the edges or of a place in Edge, takes a value within `reach` of its bin's middle into another bin.
  struct {
    Edge low, bins_per_unit, bins, reach;
  } quick{};
};

template <typename T>
struct HistogramOp {
  static_assert(kHasKeys<T>, "histogram() takes real numbers.");
  using Scalar = DenseIndex;
  static constexpr int kRank = 1;

  template <std::size_t Rank>
  Shape<1> measure(ShapeCheck& check, bool /*row_major*/, const std::array<Index, Rank>& shape) {
    elements = countElements(shape);
    if (low == high) low -= 0.5, high += 0.5;
    if (check.require(bins > 0, "histogram needs at least one bin, not ", bins) &&
        !(low < high && isFiniteReal(high - low) && isFiniteReal(binOf().bins_per_unit))) {
      char range[64];
      std::snprintf(range, sizeof range, "%g to %g", low, high);
      check.require(false, "histogram cannot divide the range from ", range, " into ", bins, " bins");
    }
    return Shape<1>{bins};
  }

  auto fields() const { return referencesTo(bins, low, high, elements); }
  BinOfValue<T> binOf() const {
    using Edge = typename BinOfValue<T>::Edge;
    const auto count = static_cast<double>(bins);
    BinOfValue<T> binning{bins, low, high, (high - low) / count, count / (high - low)};
    const double furthest = larger(std::fabs(low), std::fabs(high)) + (std::numeric_limits<Edge>::min)();
    const double margin = 8 * std::numeric_limits<Edge>::epsilon() * (furthest * binning.bins_per_unit + count);
    if (margin < 0.5 && bins <= kLargestNarrowIndex &&
        larger(furthest, binning.bins_per_unit) < (std::numeric_limits<Edge>::max)()) {
      binning.quick = {static_cast<Edge>(low), static_cast<Edge>(binning.bins_per_unit), static_cast<Edge>(count),
                       static_cast<Edge>(0.5 - margin)};
    }
    return binning;
  }

  template <typename Operand>
  void onCpu(Scalar* counts, Index /*size*/, const Operand& operand) const {
    countOnCpu(*this, counts, operand);
  }

  Index bins;
  double low, high;
  Index elements = 0;
};

}  // namespace Eigen::internal::gpu
