// An assignment with several outputs, on a CPU device.
#pragma once

#include <vector>

#include "../../Lowering/Shape.h"
#include "../../Runtime/Errors/Precondition.h"

namespace Eigen::internal::gpu {

// Stretches of bytes.
using Extents = std::vector<std::pair<std::uintptr_t, std::uintptr_t>>;

template <typename Output>
void addExtentsOf(Output& output, Extents& extents) {
  const DefaultDevice cpu;
  TensorEvaluator<Output, DefaultDevice> elements(output, cpu);
  using OwnIndex = typename traits<Output>::Index;
  const auto size = static_cast<OwnIndex>(array_prod(elements.dimensions()));
  const OwnIndex step = elements.data() != nullptr ? size : 1;
  for (OwnIndex i = 0; i < size; i += step) {
    const auto begin = reinterpret_cast<std::uintptr_t>(&elements.coeffRef(i));
    if (extents.empty() || extents.back().second != begin) extents.emplace_back(begin, begin);
    extents.back().second += static_cast<std::size_t>(step) * sizeof(ScalarOf<Output>);
  }
}

template <typename Expr, typename Device>
auto shapeOnCpu(const Expr& expr, const Device& device) {
  return toShape<kRankOf<Expr>>(TensorEvaluator<const Expr, Device>(expr, device).dimensions());
}

template <typename Expr, typename Device>
auto evaluatedOnCpu(const Expr& expr, const Device& device) {
  Tensor<ScalarOf<Expr>, kRankOf<Expr>, traits<Expr>::Layout> values(
      toDimensions<DenseIndex>(shapeOnCpu(expr, device)));
  values.device(device) = expr;
  return values;
}

template <typename Output, typename Values, typename Device>
void copyOnCpu(Output& output, const Values& values, const Device& device) {
  using OwnIndex = typename traits<Output>::Index;
  output.device(device) = MapLike<Output, OwnIndex>(const_cast<ScalarOf<Values>*>(values.data()),
                                                    toDimensions<OwnIndex>(shapeOnCpu(output, device)));
}

// Every right side is computed before any output is written.
template <std::size_t... Nth, typename... Outputs, typename... Inputs, typename Device>
void assignEachOnCpu(const TupleItems<std::index_sequence<Nth...>, Outputs...>& outputs, const Tuple<Inputs...>& inputs,
                     const Device& device) {
  ShapeCheck check;
  (check.requireSame(shapeOnCpu(itemAt<Nth>(outputs), device), shapeOnCpu(itemAt<Nth>(inputs), device),
                     "a tied output and the expression assigned to it"),
   ...);
  if (kChecksEnabled && check.ok()) {
    Extents written;
    (addExtentsOf(itemAt<Nth>(outputs), written), ...);
    std::sort(written.begin(), written.end());
    const auto meet = [](const auto& a, const auto& b) { return b.first < a.second; };
    check.require(std::adjacent_find(written.begin(), written.end(), meet) == written.end(),
                  "a tied output overlaps another output of the same assignment, whose values would be lost");
  }
  if (!check.ok() && !reportViolation(check.cause())) return;
  const Tuple<decltype(evaluatedOnCpu(itemAt<Nth>(inputs), device))...> values{
      {{evaluatedOnCpu(itemAt<Nth>(inputs), device)}...}};
  (copyOnCpu(itemAt<Nth>(outputs), itemAt<Nth>(values), device), ...);
}

template <typename First, typename Second, typename Pairs, typename Device>
void assignPairsOnCpu(First& first, Second& second, const Pairs& pairs, const Device& device) {
  const auto both = evaluatedOnCpu(pairs, device);
  assignEachOnCpu(Tuple<First&, Second&>{{{first}, {second}}},
                  referencesTo(both.unaryExpr([](const ScalarOf<Pairs>& pair) { return pair.first; }),
                               both.unaryExpr([](const ScalarOf<Pairs>& pair) { return pair.second; })),
                  device);
}

}  // namespace Eigen::internal::gpu
