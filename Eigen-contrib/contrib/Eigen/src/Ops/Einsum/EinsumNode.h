// einsum and matmul on a GPU. Two operands are a batch of matrix products. Each stays where it is if its axes make
// matrices with strides, and the result goes straight to the output if its axes are in the order of such a batch.
#pragma once

#include "../../Kernels/Product/MultiplyEach.h"
#include "../../Lowering/AppliedNode.h"
#include "../../Lowering/FuseAddends.h"
#include "../../Lowering/InStrides.h"
#include "EinsumOp.h"

namespace Eigen::internal::gpu {

template <typename T, int Capacity>
class ProductOfAxes {
 public:
  ProductOfAxes(Queue& queue, const LabelledAxes<Capacity>& labelled, const T* a, const T* b)
      : queue_(queue), labelled_(labelled), data_{a, b} {}

  EIGEN_GPU_SHARED void queueInto(T* output) { multiply(arrange(), output); }

  struct Arranged : Matrices<T> {
    IndexMap<Capacity> order;  // of their product's elements in the result
  };

  // Queues the sums and copies that make matrices of the operands.
  EIGEN_GPU_SHARED Arranged arrange() {
    sumOwnAxes(0);
    sumOwnAxes(1);
    // The larger operand is the one more worth leaving where it is.
    labelled_ = labelled_.sortedBy(labelled_.sizes[0] >= labelled_.sizes[1] ? 0 : 1).sortedBy(kResultSide);
    const auto fastest = std::find_if(labelled_.axes.begin(), labelled_.axes.end(),
                                      [](const auto& axis) { return !IsSummed()(axis) && !IsInBatch()(axis); });
    const int first = fastest != labelled_.axes.end() && fastest->isIn(1) ? 1 : 0;

    const Factor<T> rows = factorOf(first), columns = factorOf(1 - first);
    IndexMap<Capacity> order = labelled_.mapOf(kResultSide, IsFreeIn{first});
    order.appendAxes(labelled_.mapOf(kResultSide, IsFreeIn{1 - first}));
    order.appendAxes(labelled_.mapOf(kResultSide, IsInBatch()));
    const Index count = elementsOf(order) / rows.extent / columns.extent;
    return {{rows, columns, {elementsOf(labelled_.mapOf(0, IsSummed())), count}, order.count <= 1}, order};
  }

  EIGEN_GPU_SHARED void multiply(const Arranged& m, T* output) {
    const Index size = elementsOf(m.order);
    T* results = m.in_order ? output : queue_.temporary<T>(size);
    if (!tryLibraryProduct<kBlasTypeOf<T>>(queue_, m.rows, m.columns, m.batch, results)) {
      queueBatchedProduct<Accumulated<T>>(queue_, m.rows, m.columns, m.batch, results);
    }
    if (!m.in_order)
      queuePermutation(queue_, DenseLoader<T>{results, size}, DenseStore<T>{output}, inverted(m.order), size);
  }

 private:
  // Summed axes that only this operand has go first, in a product with ones. Left to the main one, they would multiply
  // its work.
  void sumOwnAxes(int side) {
    const auto isOwn = [&](const LabelledAxis& axis) {
      return IsSummed()(axis) && axis.isIn(side) && !axis.isIn(1 - side);
    };
    if (std::none_of(labelled_.axes.begin(), labelled_.axes.end(), isOwn)) return;
    labelled_ = labelled_.sortedBy(side);
    LabelledAxes<Capacity> sum;
    Index terms = 1, results = 1;
    for (int i = 0; i < Capacity; ++i) {
      LabelledAxis& axis = labelled_.axes[i];
      if (!axis.isIn(side)) continue;
      sum.axes[i] = {axis.label, axis.extent, {axis.strides[side]}};
      if (isOwn(axis)) {
        sum.axes[i].strides[1] = std::exchange(terms, terms * axis.extent);
        axis = {};
      } else {
        sum.axes[i].strides[kResultSide] = axis.strides[side] = std::exchange(results, results * axis.extent);
      }
    }
    T* ones = queue_.temporary<T>(terms);
    T* sums = queue_.temporary<T>(results);
    queueFill(queue_, T(1), ones, terms);
    ProductOfAxes(queue_, sum, data_[side], ones).queueInto(sums);
    data_[side] = sums;
    labelled_.sizes[side] = results;
  }

  Factor<T> factorOf(int side) {
    if (const auto factor = asItLies(side)) return *factor;
    const auto isHere = [&](const LabelledAxis& axis) { return axis.isIn(side); };
    const IndexMap<Capacity> gathered = labelled_.sortedBy(side).mapOf(side, isHere);
    const Index size = elementsOf(gathered);
    Index span = 1;
    for (int i = 0; i < gathered.count; ++i) span += (gathered.axes[i].extent.divisor() - 1) * gathered.axes[i].stride;

    // The copy keeps the operand's fastest axis where it can, and then needs no tiles.
    const IndexMap<Capacity> summed = labelled_.mapOf(side, IsSummed());
    const bool depth_first = summed.count > 0 && summed.axes[0].stride == gathered.axes[0].stride;
    LabelledAxes<Capacity> copied = labelled_;
    const Index matrix = depth_first ? copied.pack(side, IsFreeIn{side}, copied.pack(side, IsSummed()))
                                     : copied.pack(side, IsSummed(), copied.pack(side, IsFreeIn{side}));
    copied.pack(side, IsInBatch(), matrix);

    // From the order of the gathered elements to that of the copy.
    LabelledAxes<Capacity> both = labelled_;
    for (int i = 0; i < Capacity; ++i) both.axes[i].strides[kResultSide] = copied.axes[i].strides[side];
    T* copy = queue_.temporary<T>(size);
    queuePermutation(queue_, viewed(DenseLoader<T>{data_[side], span}, gathered, size), DenseStore<T>{copy},
                     inverted(both.sortedBy(side).mapOf(kResultSide, isHere)), size);
    labelled_ = copied;
    data_[side] = copy;
    return *asItLies(side);
  }

  // The libraries need one stride of 1, and another that is at least that axis's length.
  std::optional<Factor<T>> asItLies(int side) const {
    const IndexMap<Capacity> free = labelled_.mapOf(side, IsFreeIn{side}), summed = labelled_.mapOf(side, IsSummed()),
                             batch = labelled_.mapOf(side, IsInBatch());
    if (free.count > 1 || summed.count > 1 || batch.count > 1) return std::nullopt;
    const Index extent = elementsOf(free), depth = elementsOf(summed);
    Factor<T> factor{data_[side], extent, free.axes[0].stride, summed.axes[0].stride, batch.axes[0].stride};
    if (extent == 1) factor.stride = factor.depth_stride == 1 ? depth : 1;
    if (depth == 1) factor.depth_stride = factor.stride == 1 ? extent : 1;
    const bool suits =
        factor.stride == 1 ? factor.depth_stride >= extent : factor.depth_stride == 1 && factor.stride >= depth;
    return suits ? std::optional(factor) : std::nullopt;
  }

  Queue& queue_;
  LabelledAxes<Capacity> labelled_;
  const T* data_[2];
};

// Puts the strides that the operand has in memory in place of those of its shape.
template <typename Tree, int Capacity>
const typename Tree::Scalar* locateOperand(Queue& queue, const Tree& tree, int side, LabelledAxes<Capacity>& labelled) {
  StridedAxes<Capacity> axes{};
  for (int i = 0; i < Capacity; ++i)
    axes.extents[i] = labelled.axes[i].extent, axes.strides[i] = labelled.axes[i].strides[side];
  const auto located = inStrides(queue, tree, labelled.sizes[side], axes, false);
  for (int i = 0; i < Capacity; ++i) labelled.axes[i].strides[side] = located.strides[i];
  return located.data;
}

// For operands that are not empty.
template <int Capacity, typename A, typename B, typename T = typename A::Scalar>
ProductOfAxes<T, Capacity> productOfAxes(Queue& queue, LabelledAxes<Capacity> labelled, const A& a, const B& b) {
  const T* left = locateOperand(queue, a, 0, labelled);
  const T* right = locateOperand(queue, b, 1, labelled);
  return {queue, labelled, left, right};
}

template <typename T, int Rank, int RankA, int RankB, typename A, typename B>
void queueOperation(const LabelledProduct<T, Rank, RankA, RankB>& op, T* output, Index size, Queue& queue, const A& a,
                    const B& b) {
  if (op.isEmpty()) return queueFill(queue, T(0), output, size);
  auto product = productOfAxes(queue, op.labelled, a, b);
  if (queue.ok()) product.queueInto(output);
}

template <typename T, int Rank, int RankA, int RankB, typename A, typename B>
struct IsProduct<AppliedNode<EinsumOp<T, Rank, RankA, RankB>, A, B>> : std::true_type {};
template <typename T, int Rank, int RankA, int RankB, typename A, typename B>
struct IsProduct<AppliedNode<MatmulOp<T, RankA, RankB, Rank>, A, B>> : std::true_type {};

template <typename Op, typename A, typename B>
bool hasTerms(const AppliedNode<Op, A, B>& node) {
  return !node.op.isEmpty();
}

template <typename Op, typename A, typename B>
auto productOf(const AppliedNode<Op, A, B>& node, Queue& queue) {
  return productOfAxes(queue, node.op.labelled, itemAt<0>(node.inputs), itemAt<1>(node.inputs));
}

template <typename T, int Rank, int OperandRank, typename Tree>
auto nodeOf(const EinsumViewOp<T, Rank, OperandRank>& op, Index size, const Tree& x) {
  if constexpr (Rank < OperandRank) {
    return viewed(x, op.map, size);
  } else {
    return ShuffleNode<Tree, mapCapacity(Rank)>{{x, op.map, size}};
  }
}

}  // namespace Eigen::internal::gpu
