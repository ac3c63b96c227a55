// convolve(): as in Eigen, a correlation over the places where the kernel fits.
#pragma once

#include "ConvolveTiles.h"
#include "../../Lowering/Functors/MixedTypes.h"
#include "../../Lowering/Translate.h"

namespace Eigen::internal::gpu {

template <typename Axes, typename Arg, typename Kernel>
struct Node<TensorConvolutionOp<Axes, Arg, Kernel>> : ComputedNode<TensorConvolutionOp<Axes, Arg, Kernel>> {
  using Scalar = ScalarOf<TensorConvolutionOp<Axes, Arg, Kernel>>;
  static constexpr int kAxes = kLengthOf<Axes>;
  static_assert(keepsValues<ScalarOf<Kernel>, Scalar>());
  static_assert(kRankOf<Kernel> == kAxes, "convolve() takes one axis for each axis of its kernel.");

  Node(const TensorConvolutionOp<Axes, Arg, Kernel>& expr, Verdict& verdict)
      : operand(expr.inputExpression(), verdict),
        weights(expr.kernelExpression(), verdict),
        axes(toShape<kAxes>(expr.indices())) {
    this->shape = operand.shape;
    verdict.requireAxes(axes, operand.shape, "a convolution");
    for (int i = 0; i < kAxes && verdict.ok(); ++i) {
      verdict.require(weights.shape[i] >= 1 && weights.shape[i] <= operand.shape[axes[i]] + 1, "a kernel of shape ",
                      weights.shape, " is empty or does not fit along the axes ", axes, " of the shape ",
                      operand.shape);
      this->shape[axes[i]] -= weights.shape[i] - 1;
    }
  }

  void inspect(OperandCheck& check, const Access& /*access*/) const {
    operand.inspect(check, {Access::Earlier});
    weights.inspect(check, {Access::Earlier});
  }

  void writeTo(Scalar* output, Queue& queue) const {
    // Kept axes merge, so they alternate with the convolved ones at worst.
    ConvolvePlan<clampTo(kRankOf<Arg>, 1, 2 * kAxes + 1)> plan;
    plan.append(1, 1, 0);
    const Shape<kAxes> weight_strides = stridesOf<Kernel>(weights.shape);
    for (int n = 0; n < kRankOf<Arg>; ++n) {
      const int axis = nthFastestAxis<Arg>(n);
      const auto i = std::find(axes.begin(), axes.end(), axis) - axes.begin();
      plan.append(this->shape[axis], i < kAxes ? weights.shape[i] : 1, i < kAxes ? weight_strides[i] : 0);
    }
    const auto input = operand.loader(queue);
    const Scalar* stored = inMemory(queue, converted<Scalar>(weights.loader(queue)), weights.size());
    queueConvolution<Accumulated<Scalar>>(queue, input, stored, output, plan);
  }

  NodeOf<Arg> operand;
  NodeOf<Kernel> weights;
  Shape<kAxes> axes;
};

}  // namespace Eigen::internal::gpu
