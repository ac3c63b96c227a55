// convolve(): as in Eigen, a correlation over the places where the kernel fits.
#pragma once

#include "../../Lowering/ComputedEvaluator.h"
#include "../../Lowering/Functors/MixedTypes.h"
#include "ConvolveTiles.h"

namespace Eigen::internal::gpu {

// Its arrays list the axes fastest first.
template <typename T, typename Operand, typename Weights, int Rank, int Axes>
struct ConvolutionNode : ComputedNode<T> {
  auto operands() const { return referencesTo(operand, weights); }
  auto fields() const { return referencesTo(extents, taps, weight_strides); }

  void queueInto(T* output, Queue& queue) const {
    // Kept axes merge, so they alternate with the convolved ones at worst.
    ConvolvePlan<clampTo(Rank, 1, 2 * Axes + 1)> plan;
    plan.append(1, 1, 0);
    for (int n = 0; n < Rank; ++n) plan.append(extents[n], taps[n], weight_strides[n]);
    const auto input = lower(operand, queue);
    const T* stored = inMemory(queue, converted<T>(lower(weights, queue)), countElements(taps));
    queueConvolution<Accumulated<T>>(queue, input, stored, output, plan);
  }

  Operand operand;
  Weights weights;
  Shape<Rank> extents;
  Shape<Rank> taps;
  Shape<Rank> weight_strides;
};

template <typename Axes, typename Arg, typename Kernel>
auto translate(const TensorConvolutionOp<Axes, Arg, Kernel>& expr, ShapeCheck& check) {
  using T = ScalarOf<decltype(expr)>;
  constexpr int kAxes = kLengthOf<Axes>;
  static_assert(keepsValues<ScalarOf<Kernel>, T>());
  static_assert(kRankOf<Kernel> == kAxes, "convolve() takes one axis for each axis of its kernel.");
  const auto x = translate(expr.inputExpression(), check);
  const auto w = translate(expr.kernelExpression(), check);
  const auto axes = toShape<kAxes>(expr.indices());
  check.requireAxes(axes, x.shape, "a convolution");
  Shape<kRankOf<Arg>> shape = x.shape, taps, weight_strides{};
  taps.fill(1);
  for (int i = 0; i < kAxes && check.ok(); ++i) {
    check.require(w.shape[i] >= 1 && w.shape[i] <= x.shape[axes[i]] + 1, "a kernel of shape ", w.shape,
                  " is empty or does not fit along the axes ", axes, " of the shape ", x.shape);
    shape[axes[i]] -= w.shape[i] - 1;
    taps[axes[i]] = w.shape[i];
    weight_strides[axes[i]] = stridesOf<Kernel>(w.shape)[i];
  }
  using Node = ConvolutionNode<T, decltype(x.tree), decltype(w.tree), kRankOf<Arg>, kAxes>;
  return translation(Node{{countElements(shape)},
                          x.tree,
                          w.tree,
                          fastestFirst<Arg>(shape),
                          fastestFirst<Arg>(taps),
                          fastestFirst<Arg>(weight_strides)},
                     shape);
}

}  // namespace Eigen::internal::gpu

namespace Eigen {

template <typename Axes, typename Arg, typename Kernel>
EIGEN_GPU_COMPUTED_EVALUATOR(TensorConvolutionOp<Axes, Arg, Kernel>);

}  // namespace Eigen
