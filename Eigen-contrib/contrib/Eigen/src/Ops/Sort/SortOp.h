// sort, argsort, topK and quantile: their shapes, and their work on the CPU devices.
#pragma once

#include <vector>

#include "../../Lowering/Applied.h"
#include "../../Lowering/Functors/DeviceReducers.h"
#include "../../Primitives/Math/KeyOrder.h"
#include "../../Primitives/Pair.h"

namespace Eigen::internal::gpu {

// Calls `use(line, positionAt)` for each line. `positionAt(rank)` finds the first `kept` elements in sorted order.
template <typename T, typename Use>
void sortOnCpu(const T* values, const Lines& lines, Index kept, bool descending, const Use& use) {
  const auto order = keyOrderOf<T>(descending);
  std::vector<std::pair<std::uint64_t, Index>> items(static_cast<std::size_t>(lines.length));
  for (Index line = 0; line < lines.count; ++line) {
    for (Index i = 0; i < lines.length; ++i) items[i] = {order(values[lines.at(line, i)]), i};
    std::nth_element(items.begin(), items.begin() + kept, items.end());
    std::sort(items.begin(), items.begin() + kept);
    use(line, [&](Index rank) { return items[rank].second; });
  }
}

enum class SortGives { Values, Positions, FirstOfBoth };

template <SortGives Gives, typename T, int Rank>
struct SortOp {
  static_assert(kHasKeys<T>, "Only real numbers have an order; sort the abs() or real() of complex ones.");
  static_assert(Rank >= 1, "A sort needs a tensor with at least one axis.");
  using Scalar =
      std::conditional_t<Gives == SortGives::Values, T,
                         std::conditional_t<Gives == SortGives::Positions, DenseIndex, contrib::Pair<T, DenseIndex>>>;
  static constexpr int kRank = Rank;
  static constexpr bool kWritesHalves = Gives == SortGives::FirstOfBoth;

  Shape<Rank> measure(ShapeCheck& check, bool row_major, Shape<Rank> shape) {
    if (!check.requireAxis(axis, shape, name())) return {};
    lines = linesAlong(shape, axis, row_major);
    if (Gives != SortGives::FirstOfBoth) kept = lines.length;
    check.require(kept >= 0 && kept <= lines.length, name(), " asks for ", kept, " elements along axis ", axis,
                  " of the shape ", shape);
    shape[axis] = kept;
    return shape;
  }

  auto fields() const { return referencesTo(lines, kept, descending); }

  template <typename Operand>
  void onCpu(Scalar* output, Index /*size*/, const Operand& operand) const {
    const auto values = coefficientsOf<T>(operand);
    sortOnCpu(values.get(), lines, kept, descending, [&](Index line, const auto& positionAt) {
      for (Index rank = 0; rank < kept; ++rank) {
        Scalar& result = output[lines.withLength(kept).at(line, rank)];
        const auto position = static_cast<DenseIndex>(positionAt(rank));
        if constexpr (Gives == SortGives::Values) result = values[lines.at(line, position)];
        if constexpr (Gives == SortGives::Positions) result = position;
        if constexpr (Gives == SortGives::FirstOfBoth) result = {values[lines.at(line, position)], position};
      }
    });
  }

  const char* name() const {
    return Gives == SortGives::Values      ? "sort"
           : Gives == SortGives::Positions ? "argsort"
           : descending                    ? "topK"
                                           : "bottomK";
  }

  Index axis;
  bool descending;
  Index kept = 0;
  Lines lines{};
};

// Where a quantile lies in a sorted line that is not empty: between two ranks.
struct QuantilePlace {
  QuantilePlace(Index length, double fraction) : last(length - 1) {
    const double place = roundedProduct(fraction, static_cast<double>(last));
    below = smaller(static_cast<Index>(place), last);
    above = smaller(below + 1, last);
    weight = place - static_cast<double>(below);
  }

  // From the elements of those ranks, and the last, which shows whether there is a NaN.
  template <typename Result, typename T>
  EIGEN_GPU_HOST_DEVICE Result interpolate(const T& at_below, const T& at_above, const T& at_last) const {
    const auto low = static_cast<double>(at_below), high = static_cast<double>(at_above);
    const auto largest = static_cast<double>(at_last);
    // The usual form would make NaN of an infinite neighbour, and overflow between two large ones.
    const double result = largest != largest           ? largest
                          : weight == 0 || low == high ? low
                          : isFiniteReal(high - low)   ? low + (high - low) * weight
                                                       : low * (1 - weight) + high * weight;
    return static_cast<Result>(static_cast<Compared<Result>>(result));
  }

  template <typename Result>
  static Result ofNothing() {
    return static_cast<Result>(std::numeric_limits<float>::quiet_NaN());
  }

  Index last, below, above;
  double weight;
};

template <typename T, int Rank>
struct QuantileOp {
  static_assert(kHasKeys<T>, "Only real numbers have a median or a quantile.");
  static_assert(Rank >= 1, "A median or a quantile needs a tensor with at least one axis.");
  using Scalar = std::conditional_t<std::is_integral_v<T>, double, T>;
  static constexpr int kRank = Rank - 1;

  Shape<kRank> measure(ShapeCheck& check, bool row_major, const Shape<Rank>& shape) {
    if (!(fraction >= 0 && fraction <= 1)) {
      check.require(false, "quantile takes a fraction from 0 to 1, not ", std::to_string(fraction).c_str());
    }
    if (!check.requireAxis(axis, shape, "a median or a quantile")) return {};
    lines = linesAlong(shape, axis, row_major);
    Shape<kRank> kept{};
    for (int i = 0; i < kRank; ++i) kept[i] = shape[i < axis ? i : i + 1];
    return kept;
  }

  auto fields() const { return referencesTo(lines, fraction); }

  template <typename Operand>
  void onCpu(Scalar* output, Index /*size*/, const Operand& operand) const {
    const auto values = coefficientsOf<T>(operand);
    const QuantilePlace place(lines.length, fraction);
    sortOnCpu(values.get(), lines, lines.length, false, [&](Index line, const auto& positionAt) {
      const auto at = [&](Index rank) { return values[lines.at(line, positionAt(rank))]; };
      output[line] = lines.length == 0 ? place.ofNothing<Scalar>()
                                       : place.interpolate<Scalar>(at(place.below), at(place.above), at(place.last));
    });
  }

  Index axis;
  double fraction;
  Lines lines{};
};

}  // namespace Eigen::internal::gpu
