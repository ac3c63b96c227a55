// cumsum, cumprod and a user's scan.
#pragma once

#include "../../Lowering/ComputedEvaluator.h"
#include "../../Lowering/Functors/DeviceReducers.h"
#include "FuseScanEpilogue.h"
#include "QueueScan.h"

namespace Eigen::internal::gpu {

template <typename Operand, typename Reducer>
struct ScanNode : ComputedNode<typename Operand::Scalar> {
  using T = typename Operand::Scalar;

  auto operands() const { return referencesTo(operand); }
  auto fields() const { return referencesTo(this->size, reducer, length, columns, exclusive); }

  void queueInto(T* output, Queue& queue) const {
    const DenseStore<T> store{output};
    if constexpr (FuseTranspose::kMatches<Operand>) {
      // Two passes are quicker than one that uses little of each sector.
      if (wastesSectors(findFirst<IsShuffle, IsMap>(operand).map, sizeof(T), this->size, queue.limits()) &&
          FuseTranspose::tryTiles(operand, store, this->size, queue))
        return scan(DenseLoader<T>{output, this->size}, store, queue, true);
    }
    scan(lower(operand, queue), store, queue);
  }

  // `input` is a loader of the operand.
  template <typename Input, typename Store>
  void scan(const Input& input, const Store& store, Queue& queue, bool in_place = false) const {
    ScanShape lines{this->size / (length * columns), length, columns};
    lines.in_place = in_place;
    const ScanOutput<Reducer, Store> output{reducer, exclusive, store};
    sharingRepeats(input, [&](const auto& shared) { queueScan(queue, shared, output, lines); });
  }

  Operand operand;
  Reducer reducer;
  bool exclusive;
  Index length = 0;
  Index columns = 0;
};

template <typename Operand, typename Reducer>
struct IsScan<ScanNode<Operand, Reducer>> : std::true_type {};

template <typename Op, typename Arg>
auto translate(const TensorScanOp<Op, Arg>& expr, ShapeCheck& check) {
  static_assert(!std::is_same_v<std::decay_t<Op>, MeanReducer<ScalarOf<Arg>>>,
                "Eigen has no running mean; divide a cumsum() instead.");
  const auto x = translate(expr.expression(), check);
  auto reducer = forScan(lowerReducer<ScalarOf<Arg>>(expr.accumulator()));
  ScanNode<decltype(x.tree), decltype(reducer)> node{{x.size()}, x.tree, reducer, expr.exclusive()};
  const Index axis = expr.axis();
  check.requireAxes(Shape<1>{axis}, x.shape, "a scan");
  if (check.ok()) node.length = x.shape[axis], node.columns = stridesOf<Arg>(x.shape)[axis];
  return translation(node, x.shape);
}

}  // namespace Eigen::internal::gpu

namespace Eigen {

template <typename Op, typename Arg>
EIGEN_GPU_COMPUTED_EVALUATOR(TensorScanOp<Op, Arg>);

}  // namespace Eigen
