// einsum and matmul: their shapes, and their work on the CPU devices.
#pragma once

#include "../../Lowering/Applied.h"
#include "../../Lowering/Functors/DeviceReducers.h"
#include "LabelledAxes.h"

namespace Eigen::internal::gpu {

// A product of two operands. Derived labels their axes.
template <typename T, int Rank, int RankA, int RankB>
struct LabelledProduct {
  using Scalar = T;
  static constexpr int kRank = Rank;

  auto fields() const { return referencesTo(labelled); }
  bool isEmpty() const { return labelled.sizes[0] == 0 || labelled.sizes[1] == 0; }

  template <typename A, typename B>
  void onCpu(T* output, Index /*size*/, const A& a, const B& b) const {
    if (isEmpty()) return;
    using Matrix = Eigen::Matrix<Accumulated<T>, Dynamic, Dynamic>;
    const std::unique_ptr<Accumulated<T>[]> values[] = {coefficientsOf<Accumulated<T>>(a),
                                                        coefficientsOf<Accumulated<T>>(b)};
    const auto batch = labelled.mapOf(kResultSide, IsInBatch());
    const auto rows = labelled.mapOf(kResultSide, IsFreeIn{0}), columns = labelled.mapOf(kResultSide, IsFreeIn{1});
    for (Index n = 0; n < elementsOf(batch); ++n) {
      Matrix factors[2];
      for (const int side : {0, 1}) {
        const auto* first = values[side].get() + labelled.mapOf(side, IsInBatch())(n);
        const auto own = labelled.mapOf(side, IsFreeIn{side}), summed = labelled.mapOf(side, IsSummed());
        factors[side].resize(static_cast<DenseIndex>(elementsOf(own)), static_cast<DenseIndex>(elementsOf(summed)));
        for (DenseIndex k = 0; k < factors[side].cols(); ++k) {
          for (DenseIndex i = 0; i < factors[side].rows(); ++i)
            factors[side].coeffRef(i, k) = first[own(i) + summed(k)];
        }
      }
      const Matrix product = factors[0] * factors[1].transpose();
      for (DenseIndex j = 0; j < product.cols(); ++j) {
        for (DenseIndex i = 0; i < product.rows(); ++i)
          output[batch(n) + rows(i) + columns(j)] = narrowed<T>(product.coeff(i, j));
      }
    }
  }

  LabelledAxes<mapCapacity(RankA + RankB)> labelled{};
};

template <typename T, int Rank, int RankA, int RankB>
struct EinsumOp : LabelledProduct<T, Rank, RankA, RankB> {
  Shape<Rank> measure(ShapeCheck& check, bool row_major, const Shape<RankA>& a, const Shape<RankB>& b) {
    Labels<Rank> of_result{};
    Labels<RankA> of_a{};
    Labels<RankB> of_b{};
    if (!subscripts.read(check, of_result, of_a, of_b)) return {};
    subscripts.require(
        check, this->labelled.addOperand(0, of_a, a, row_major) && this->labelled.addOperand(1, of_b, b, row_major),
        "gives one name to axes of different lengths, in the shapes ", a, " and ", b);
    return check.ok() ? this->labelled.setResult(check, of_result, row_major) : Shape<Rank>{};
  }

  Subscripts<Rank, RankA, RankB> subscripts;
};

// As in NumPy, an operand of rank 1 is a vector, and gives the result no axis.
constexpr int rankOfMatmul(int a, int b) { return larger(larger(a, b) - 2, 0) + (a > 1 ? 1 : 0) + (b > 1 ? 1 : 0); }

template <typename T, int RankA, int RankB, int Rank = rankOfMatmul(RankA, RankB)>
struct MatmulOp : LabelledProduct<T, Rank, RankA, RankB> {
  static_assert(RankA >= 1 && RankB >= 1,
                "matmul() takes operands with at least one axis; multiply by along(t) instead.");

  Shape<Rank> measure(ShapeCheck& check, bool row_major, const Shape<RankA>& a, const Shape<RankB>& b) {
    Labels<Rank> of_result{};
    Labels<RankA> of_a{};
    Labels<RankB> of_b{};
    readTerm(RankA > 1 ? "...ik" : "k", of_a);
    readTerm(RankB > 1 ? "...kj" : "k", of_b);
    readTerm(RankA > 1 ? (RankB > 1 ? "...ij" : "...i") : (RankB > 1 ? "...j" : ""), of_result);
    constexpr int kInner = larger(RankB - 2, 0);
    check.require(a[RankA - 1] == b[kInner], "matmul pairs axis ", Index{RankA - 1}, " of ", a, " with axis ",
                  Index{kInner}, " of ", b, ", which differ in length");
    check.require(this->labelled.addOperand(0, of_a, a, row_major) && this->labelled.addOperand(1, of_b, b, row_major),
                  "matmul has batches that differ in length, in the shapes ", a, " and ", b);
    return check.ok() ? this->labelled.setResult(check, of_result, row_major) : Shape<Rank>{};
  }
};

// One operand, seen with the axes of the result. Where it has more, the view has two more too, at its ends: the summed
// axes that are faster than all that are kept, and the others. Their sum then reads memory much as it lies.
template <typename T, int Rank, int OperandRank>
struct EinsumViewOp {
  static_assert(Rank <= OperandRank, "The result of an einsum cannot have more axes than its operand.");
  static constexpr bool kSums = Rank < OperandRank;
  using Scalar = T;
  static constexpr int kRank = Rank + (kSums ? 2 : 0);

  Shape<kRank> measure(ShapeCheck& check, bool row_major, const Shape<OperandRank>& operand) {
    Labels<Rank> of_result{};
    Labels<OperandRank> of_operand{};
    LabelledAxes<mapCapacity(OperandRank)> labelled;
    if (!subscripts.read(check, of_result, of_operand) ||
        !subscripts.require(check, labelled.addOperand(0, of_operand, operand, row_major),
                            "gives one name to axes of different lengths, in the shape ", operand)) {
      return {};
    }
    const Shape<Rank> kept = labelled.setResult(check, of_result, row_major);
    Shape<kRank> shape{};
    std::copy(kept.begin(), kept.end(), shape.begin() + (kSums ? 1 : 0));
    if (labelled.sizes[0] == 0) return shape;

    Index fastest_kept = labelled.sizes[0];
    for (const LabelledAxis& axis : labelled.axes) {
      if (!IsSummed()(axis)) fastest_kept = smaller(fastest_kept, axis.strides[0]);
    }
    const auto in_memory = labelled.sortedBy(0);
    const auto slower =
        in_memory.mapOf(0, [&](const auto& axis) { return IsSummed()(axis) && axis.strides[0] > fastest_kept; });
    map = in_memory.mapOf(0, [&](const auto& axis) { return IsSummed()(axis) && axis.strides[0] <= fastest_kept; });
    if constexpr (kSums) {
      (row_major ? shape.back() : shape.front()) = elementsOf(map);
      (row_major ? shape.front() : shape.back()) = elementsOf(slower);
    }
    map.appendAxes(labelled.sortedBy(kResultSide).mapOf(0, [](const auto& axis) { return !IsSummed()(axis); }));
    map.appendAxes(slower);
    return shape;
  }

  template <typename Operand>
  void onCpu(T* output, Index size, const Operand& operand) const {
    const auto values = coefficientsOf<T>(operand);
    for (Index i = 0; i < size; ++i) output[i] = values[map(i)];
  }

  Subscripts<Rank, OperandRank> subscripts;
  IndexMap<mapCapacity(OperandRank)> map{};
};

}  // namespace Eigen::internal::gpu
