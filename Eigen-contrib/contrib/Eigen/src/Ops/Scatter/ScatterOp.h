// scatter and scatterAdd: their shapes, and their work on the CPU devices.
#pragma once

#include <vector>

#include "../../Lowering/Applied.h"
#include "../../Lowering/Functors/DeviceReducers.h"
#include "../../Primitives/Index/CheckIndex.h"

namespace Eigen::internal::gpu {

// Its operands are the base, the indices and the updates.
template <bool Adds, typename T, int Rank>
struct ScatterOp {
  static_assert(Rank >= 1, "A scatter needs a tensor with at least one axis.");
  using Scalar = T;
  using Sum = Accumulated<T>;
  static constexpr int kRank = Rank;
  static constexpr bool kAsserts = true;

  Shape<Rank> measure(ShapeCheck& check, bool row_major, const Shape<Rank>& base, const Shape<1>& indices,
                      const Shape<Rank>& updates) {
    const char* name = Adds ? "scatterAdd" : "scatter";
    if (!check.requireAxis(axis, base, name)) return {};
    Shape<Rank> needed = base;
    needed[axis] = count = indices[0];
    check.require(updates == needed, name, " of ", count, " indices along axis ", axis, " of the shape ", base,
                  " needs updates of shape ", needed, ", not ", updates);
    check.require(base[axis] > 0 || count == 0, name, " has ", count, " indices into the empty axis ", axis,
                  " of the shape ", base);
    lines = linesAlong(base, axis, row_major);
    return base;
  }

  auto fields() const { return referencesTo(lines, count); }
  CheckedIndex targetOf() const { return {lines.length, call}; }

  template <typename Base, typename Indices, typename Updates>
  void onCpu(T* output, Index size, const Base& base, const Indices& indices, const Updates& updates) const {
    std::copy_n(coefficientsOf<T>(base).get(), size, output);
    const auto targets = coefficientsOf<ScalarOf<Indices>>(indices);
    const auto values = coefficientsOf<T>(updates);
    std::vector<std::pair<Index, Index>> sorted;  // targets, each with its update
    for (Index i = 0; i < count; ++i) sorted.emplace_back(targetOf()(targets[i]), i);
    std::sort(sorted.begin(), sorted.end());

    for (auto begin = sorted.begin(), end = begin; begin != sorted.end() && lines.length > begin->first; begin = end) {
      end = std::upper_bound(begin, sorted.end(), std::pair(begin->first, count));
      for (Index line = 0; line < lines.count; ++line) {
        T& element = output[lines.at(line, begin->first)];
        const auto updateAt = [&](Index n) { return values[lines.withLength(count).at(line, begin[n].second)]; };
        if constexpr (Adds) {
          element = narrowed<T>(Plus::apply(widened(element), sumByHalves(0, end - begin, updateAt)));
        } else {
          element = updateAt(end - begin - 1);
        }
      }
    }
  }

  static EIGEN_GPU_HOST_DEVICE Sum widened(const T& value) {
    return static_cast<Sum>(value);  // NOLINT(bugprone-signed-char-misuse): int8 is a number here
  }

  template <typename TermAt>
  static Sum sumByHalves(Index begin, Index end, const TermAt& termAt) {
    if (end - begin == 1) return widened(termAt(begin));
    const Index middle = begin + (end - begin) / 2;
    return sumByHalves(begin, middle, termAt) + sumByHalves(middle, end, termAt);
  }

  Index axis;
  const Place* call;
  Index count = 0;  // of indices
  Lines lines{};    // of the base
};

template <bool Adds, typename Base, typename Indices, typename Updates>
auto scattered(const AnyTensor<Base>& base, const AnyTensor<Indices>& indices, const AnyTensor<Updates>& updates,
               Index axis, const Caller& caller) {
  static_assert(std::is_integral_v<ScalarOf<Indices>> && kRankOf<Indices> == 1,
                "A scatter takes a tensor of integers of rank 1 as its indices.");
  static_assert(std::is_same_v<ScalarOf<Base>, ScalarOf<Updates>> && kRankOf<Base> == kRankOf<Updates>,
                "A scatter takes updates with the scalar type and the rank of its base.");
  return applied(ScatterOp<Adds, ScalarOf<Base>, kRankOf<Base>>{axis, launchLog().intern(caller)}, base, indices,
                 updates);
}

}  // namespace Eigen::internal::gpu
